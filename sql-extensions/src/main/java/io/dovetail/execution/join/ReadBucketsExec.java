package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Scala;
import io.dovetail.execution.scan.ColumnScanExec;
import io.dovetail.parquet.BatchSizes;
import io.dovetail.read.FileSlice;
import io.dovetail.read.MergeRdd;
import io.dovetail.read.ScanTasks;
import io.dovetail.storage.TableFiles;
import io.dovetail.table.ColumnTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Runs a column table's scan with one partition for each bucket, and merges a bucket's files so
 * that its rows come in order. With key ranges there is one such set of partitions for each range,
 * which may hold some rows from outside it.
 */
public final class ReadBucketsExec extends BatchExec {
  /** Each file of a merge holds a row group in memory. Past this many, Spark sorts instead. */
  private static final int MAX_MERGED_FILES = 64;

  private static final long MAX_MERGED_BYTES = 48L << 20;

  private final Seq<Attribute> keys;
  private final Option<KeyRanges> ranges;
  private final SparkPlan scan;

  /**
   * Creates the operator.
   *
   * @param keys the table's first sort columns, at least those that it hashes
   * @param scan a {@link ColumnScanExec} of a table that is laid out
   */
  public ReadBucketsExec(Seq<Attribute> keys, Option<KeyRanges> ranges, SparkPlan scan) {
    this.keys = keys;
    this.ranges = ranges;
    this.scan = scan;
  }

  public static boolean canMerge(TableFiles files) {
    return files.fileGroups().values().stream()
        .allMatch(bucket ->
            bucket.size() == 1
                || (bucket.size() <= MAX_MERGED_FILES
                    && BatchSizes.estimateMergeBytes(bucket.stream()) <= MAX_MERGED_BYTES));
  }

  private ColumnScanExec.Source source() {
    return ((ColumnScanExec) scan).source();
  }

  @Override
  public Partitioning outputPartitioning() {
    ColumnTable table = source().state().table();
    if (ranges.isDefined()) {
      return new UnknownPartitioning(0);
    }
    return new HashPartitioning(
        seq(list(keys).subList(0, table.bucketColumns().size())), table.buckets());
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return canMerge(source().state().files()) ? seq(Expressions.ascending(list(keys))) : seq();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    TableFiles files = source().state().files();
    ScanTasks tasks = new ScanTasks(files, source().keys(), sparkContext().defaultParallelism());
    List<List<FileSlice>> buckets =
        IntStream.range(0, files.table().buckets()).mapToObj(tasks::getSlices).toList();
    if (!canMerge(files)) {
      return ((ColumnScanExec) scan).read(buckets, List.of());
    }
    List<List<FileSlice>> eachFile = buckets.stream().flatMap(List::stream).map(List::of).toList();
    List<InternalRow> bounds = ranges.isDefined() ? ranges.get().bounds() : List.of();
    List<RDD<ColumnarBatch>> reads = new ArrayList<>();
    List<MergeRdd.Group> groups = new ArrayList<>();
    for (int range = 0; range <= bounds.size(); range++) {
      reads.add(((ColumnScanExec) scan).read(eachFile, getRangeConditions(range, bounds)));
      buckets.forEach(bucket ->
          groups.add(new MergeRdd.Group(bucket.size(), /* lower= */ null, /* upper= */ null)));
    }
    RDD<ColumnarBatch> all = sparkContext().union(seq(reads), Scala.classTag(ColumnarBatch.class));
    return new MergeRdd(all, groups, schema(), sortKey(scan, keys), rows());
  }

  /** Conditions by which a reader skips the pages outside a range. */
  private List<Expression> getRangeConditions(int range, List<InternalRow> bounds) {
    Attribute first = keys.head();
    IntFunction<Literal> bound =
        index -> new Literal(bounds.get(index).get(0, first.dataType()), first.dataType());
    List<Expression> conditions = new ArrayList<>();
    if (range > 0) {
      conditions.add(new GreaterThanOrEqual(first, bound.apply(range - 1)));
    }
    if (range < bounds.size()) {
      conditions.add(new LessThanOrEqual(first, bound.apply(range)));
    }
    return conditions;
  }

  @Override
  public Seq<Attribute> output() {
    return scan.output();
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    TableFiles files = source().state().files();
    String order =
        canMerge(files)
            ? keys.mkString("sorted by [", ", ", "]")
            : "too many files to keep in order";
    return Scala.iterator(
        List.<Object>of(files.table().buckets() + " buckets", order, ranges).iterator());
  }

  @Override
  public List<Object> args() {
    return List.of(keys, ranges, scan);
  }
}
