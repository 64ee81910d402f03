package io.dovetail.connectors;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.Dependency;
import org.apache.spark.OneToOneDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.CoalescedRDD;
import org.apache.spark.rdd.CoalescedRDDPartition;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.UnionPartition;
import org.apache.spark.rdd.UnionRDD;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.FileScanRDD;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.streaming.operators.stateful.StatefulOperator;

/**
 * Divides the partitions of a micro-batch so that each part reads one file. Spark packs files into
 * a partition by size, and a query's operators may buffer rows, so a row's file cannot be told
 * later.
 */
final class BatchSplitter {
  /**
   * A partition that the batch's RDD can compute, although it does not list it. The parts of an RDD
   * are numbered from 0, so that each has its own seed for {@code uuid()} and {@code rand()}.
   *
   * @param task the index of the partition that Spark had put these rows in
   */
  record Part(Partition partition, int task, EventPosition position) {}

  private final List<FileSourceScanExec> scans;

  private BatchSplitter(SparkPlan plan) {
    scans = Plans.findAll(plan, FileSourceScanExec.class);
  }

  static List<Part> split(SparkPlan plan, RDD<?> rows) {
    // Both of these select their state or their input by the partition index.
    boolean canRenumber =
        Plans.findAll(plan, SparkPlan.class).stream()
            .noneMatch(node ->
                node instanceof StatefulOperator
                    || (plan.conf().wholeStageEnabled() && isFusedUnion(node)));
    return canRenumber
        ? new BatchSplitter(plan).splitRdd(rows)
        : keepPartitions(rows, partition -> EventPosition.UNORDERED);
  }

  private static boolean isFusedUnion(SparkPlan node) {
    return node instanceof UnionExec
        && node instanceof CodegenSupport union
        && union.supportCodegen();
  }

  private List<Part> splitRdd(RDD<?> rdd) {
    List<Dependency<?>> parents = list(rdd.dependencies());
    if (rdd instanceof FileScanRDD files) {
      return splitFiles(files);
    }
    if (parents.isEmpty()) {
      return keepPartitions(
          rdd, partition -> new EventPosition("", 0, rdd.id() + "/" + partition.index(), 0));
    }
    if (rdd instanceof UnionRDD) {
      return splitUnion(parents);
    }
    RDD<?> parent = parents.get(0).rdd();
    if (rdd instanceof CoalescedRDD) {
      return splitCoalesced(parent, rdd.getNumPartitions());
    }
    boolean mapsPartitions =
        parents.size() == 1
            && parents.get(0) instanceof OneToOneDependency
            && Arrays.equals(rdd.partitions(), parent.partitions());
    // A shuffle, or an RDD that is not known to keep the order of rows.
    return mapsPartitions
        ? splitRdd(parent)
        : keepPartitions(rdd, partition -> EventPosition.UNORDERED);
  }

  private static List<Part> keepPartitions(
      RDD<?> rdd, Function<Partition, EventPosition> position) {
    return Arrays.stream(rdd.partitions())
        .map(partition -> new Part(partition, partition.index(), position.apply(partition)))
        .toList();
  }

  private List<Part> splitFiles(FileScanRDD rdd) {
    List<FilePartition> partitions = list(rdd.filePartitions());
    Function<PartitionedFile, EventPosition> order =
        scans.stream()
            .filter(scan -> scan.inputRDD().id() == rdd.id())
            .findFirst()
            .map(scan ->
                SourceFileOrder.of(
                    scan,
                    partitions.stream()
                        .flatMap(partition -> Arrays.stream(partition.files()))
                        .toList()))
            .orElse(file -> EventPosition.UNORDERED);
    List<Part> parts = new ArrayList<>();
    for (FilePartition partition : partitions) {
      for (PartitionedFile file : partition.files()) {
        parts.add(
            new Part(
                new FilePartition(parts.size(), new PartitionedFile[] {file}),
                partition.index(),
                order.apply(file)));
      }
    }
    return parts;
  }

  private List<Part> splitUnion(List<Dependency<?>> parents) {
    List<Part> parts = new ArrayList<>();
    int firstTask = 0;
    for (int i = 0; i < parents.size(); i++) {
      RDD<?> parent = parents.get(i).rdd();
      List<Part> inputs = splitRdd(parent);
      RDD<Object> holder = new PartitionHolder(parent.sparkContext(), inputs);
      for (Part input : inputs) {
        parts.add(
            new Part(
                new UnionPartition<>(
                    parts.size(), holder, i, input.partition().index(), holder.elementClassTag()),
                firstTask + input.task(),
                input.position()));
      }
      firstTask += parent.getNumPartitions();
    }
    return parts;
  }

  private List<Part> splitCoalesced(RDD<?> parent, int taskCount) {
    List<Part> inputs = splitRdd(parent);
    RDD<Object> holder = new PartitionHolder(parent.sparkContext(), inputs);
    return inputs.stream()
        .map(input ->
            new Part(
                new CoalescedRDDPartition(
                    input.partition().index(),
                    holder,
                    new int[] {input.partition().index()},
                    Scala.none()),
                input.task() % taskCount,
                input.position()))
        .toList();
  }

  /** Spark's composite partitions take their inputs from an RDD. This one is never computed. */
  private static final class PartitionHolder extends RDD<Object> {
    private final transient List<Part> parts;

    PartitionHolder(SparkContext context, List<Part> parts) {
      super(context, seq(), Scala.classTag(Object.class));
      this.parts = parts;
    }

    @Override
    public Partition[] getPartitions() {
      return parts.stream().map(Part::partition).toArray(Partition[]::new);
    }

    @Override
    public scala.collection.Iterator<Object> compute(Partition partition, TaskContext context) {
      throw new UnsupportedOperationException("PartitionHolder has no rows");
    }
  }
}
