package io.dovetail.read;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import io.dovetail.merge.BatchStream;
import io.dovetail.merge.RangeBatches;
import io.dovetail.merge.SortKey;
import io.dovetail.merge.SortedMerger;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Merges groups of adjacent sorted partitions. Each group becomes one sorted partition. */
public final class MergeRdd extends RDD<ColumnarBatch> {
  /**
   * The next {@code size} partitions of the parent. Rows outside the bounds are dropped.
   *
   * @param lower the least key, or null
   * @param upper the first key that is too great, or null
   */
  public record Group(int size, @Nullable InternalRow lower, @Nullable InternalRow upper)
      implements Serializable {}

  private record Task(int index, List<Partition> inputs, Group group) implements Partition {}

  private final RDD<ColumnarBatch> input;
  private final transient List<Group> groups;
  private final StructType schema;
  private final SortKey key;
  private final SQLMetric rows;

  public MergeRdd(
      RDD<ColumnarBatch> input,
      List<Group> groups,
      StructType schema,
      SortKey key,
      SQLMetric rows) {
    super(
        input.sparkContext(),
        seq(new Adjacent(input, starts(groups))),
        Scala.classTag(ColumnarBatch.class));
    this.input = input;
    this.groups = groups;
    this.schema = schema;
    this.key = key;
    this.rows = rows;
  }

  @Override
  public Partition[] getPartitions() {
    int[] starts = starts(groups);
    Partition[] inputs = input.partitions();
    return IntStream.range(0, groups.size())
        .mapToObj(i ->
            new Task(
                i, List.of(Arrays.copyOfRange(inputs, starts[i], starts[i + 1])), groups.get(i)))
        .toArray(Partition[]::new);
  }

  @Override
  public scala.collection.Iterator<ColumnarBatch> compute(
      Partition partition, TaskContext context) {
    Task task = (Task) partition;
    List<BatchStream> sources =
        task.inputs().stream()
            .map(part -> BatchStream.of(Scala.iterator(input.iterator(part, context))))
            .toList();
    BatchStream merged = SortedMerger.of(sources, schema, key);
    Group group = task.group();
    if (group.lower() != null || group.upper() != null) {
      merged = new RangeBatches(merged, schema, key, group.lower(), group.upper());
    }
    return Scala.iterator(merged.iterator(rows));
  }

  private static int[] starts(List<Group> groups) {
    int[] starts = new int[groups.size() + 1];
    for (int i = 0; i < groups.size(); i++) {
      starts[i + 1] = starts[i] + groups.get(i).size();
    }
    return starts;
  }

  private static final class Adjacent extends NarrowDependency<ColumnarBatch> {
    private final int[] starts;

    Adjacent(RDD<ColumnarBatch> input, int[] starts) {
      super(input);
      this.starts = starts;
    }

    @Override
    public Seq<Object> getParents(int partition) {
      return seq(IntStream.range(starts[partition], starts[partition + 1]).boxed().toList());
    }
  }
}
