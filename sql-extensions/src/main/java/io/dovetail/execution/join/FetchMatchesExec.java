package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import com.google.common.collect.Iterators;
import io.dovetail.compat.ColumnarNode;
import io.dovetail.compat.Expressions;
import io.dovetail.compat.Scala;
import io.dovetail.execution.scan.ColumnScanExec;
import io.dovetail.parquet.FileBatches;
import io.dovetail.runtime.Rdds;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.execution.joins.LongHashedRelation;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import scala.collection.immutable.Seq;

/**
 * Hands batches on to a broadcast join, after touching the rows that they will match. Once its
 * table outgrows the processor's cache, the join waits for memory twice a row. Here those waits
 * overlap.
 */
public final class FetchMatchesExec extends ColumnarNode {
  private static final long serialVersionUID = 1;

  /** Wraps the join's finished broadcast, so that Spark does not take it for a child. */
  public record Built(BroadcastQueryStageExec stage) {}

  private final Attribute key;
  private final transient Built built;
  private final SparkPlan scan;

  /**
   * Creates the operator.
   *
   * @param key the join's only key, an INT or a BIGINT
   */
  public FetchMatchesExec(Attribute key, Built built, SparkPlan scan) {
    this.key = key;
    this.built = built;
    this.scan = scan;
  }

  /** The join with this operator beneath it, if it streams every row of a column table's scan. */
  static SparkPlan beneath(BroadcastHashJoinExec join, JoinSettings settings) {
    SparkPlan streamed = join.streamedPlan();
    SparkPlan scan = streamed;
    while (scan instanceof ProjectExec
        || (scan instanceof FilterExec filter
            && Expressions.conjuncts(filter.condition()).stream()
                .allMatch(IsNotNull.class::isInstance))) {
      scan = scan.children().head();
    }
    if (!(scan instanceof ColumnScanExec read
        && join.buildPlan() instanceof BroadcastQueryStageExec stage
        && stage.isMaterialized()
        && BroadcastSizes.estimateBytes(stage) > settings.prefetchThresholdBytes()
        && join.streamedKeys().size() == 1
        && join.streamedKeys().head() instanceof Attribute column
        && (column.dataType() instanceof LongType || column.dataType() instanceof IntegerType)
        && read.outputSet().contains(column))) {
      return join;
    }
    SparkPlan fetching =
        streamed.transformUp(
            Scala.rewrite(node ->
                node instanceof ColumnScanExec
                    ? new FetchMatchesExec(column, new Built(stage), node)
                    : node));
    return join.withNewChildren(
        seq(
            list(join.children()).stream()
                .map(side -> side.equals(stage) ? side : fetching)
                .toList()));
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    Broadcast<HashedRelation> table = built.stage().executeBroadcast();
    int field = Expressions.ordinal(key, list(output()));
    return Rdds.mapPartitions(
        scan.executeColumnar(),
        ColumnarBatch.class,
        (partition, batches) ->
            Iterators.transform(
                batches, new Fetcher(table.value().asReadOnlyCopy(), field)::fetch));
  }

  private static final class Fetcher {

    private final HashedRelation table;
    private final int field;
    private final long[] offsets = new long[FileBatches.BATCH_ROWS];

    /** Written to, so that fetching is not optimized away. */
    @SuppressWarnings("UnusedVariable")
    private long fetched;

    Fetcher(HashedRelation table, int field) {
      this.table = table;
      this.field = field;
    }

    ColumnarBatch fetch(ColumnarBatch batch) {
      if (!(table instanceof LongHashedRelation)) {
        return batch;
      }
      ColumnVector keys = batch.column(field);
      boolean isLong = keys.dataType() instanceof LongType;
      Object page = null;
      int found = 0;
      for (int i = 0; i < batch.numRows(); i++) {
        if (!keys.isNullAt(i)
            && table.getValue(isLong ? keys.getLong(i) : keys.getInt(i)) instanceof UnsafeRow row) {
          page = row.getBaseObject();
          offsets[found++] = row.getBaseOffset();
        }
      }
      long sum = 0;
      if (page instanceof long[] words) {
        for (int i = 0; i < found; i++) {
          int word = (int) ((offsets[i] - Platform.LONG_ARRAY_OFFSET) / Long.BYTES);
          sum += words[word] + words[Math.min(word + 2, words.length - 1)];
        }
      }
      fetched = sum;
      return batch;
    }
  }

  @Override
  public Seq<Attribute> output() {
    return scan.output();
  }

  @Override
  public Partitioning outputPartitioning() {
    return scan.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return scan.outputOrdering();
  }

  @Override
  public SparkPlan doCanonicalize() {
    return scan.canonicalized();
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return Scala.iterator(List.<Object>of(key).iterator());
  }

  @Override
  public List<Object> args() {
    return Arrays.asList(key, built, scan);
  }
}
