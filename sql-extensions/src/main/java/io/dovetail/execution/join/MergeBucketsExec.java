package io.dovetail.execution.join;

import io.dovetail.read.MergeRdd;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/**
 * Puts sorted buckets into one total order without a shuffle: each task merges one range of keys
 * from all buckets.
 */
public final class MergeBucketsExec extends BatchExec {
  private final Seq<Attribute> keys;
  private final KeyRanges ranges;
  private final SparkPlan child;

  /** The child has a partition for each bucket of each range, as {@link ReadBucketsExec} gives. */
  public MergeBucketsExec(Seq<Attribute> keys, KeyRanges ranges, SparkPlan child) {
    this.keys = keys;
    this.ranges = ranges;
    this.child = child;
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    RDD<ColumnarBatch> input = child.executeColumnar();
    List<InternalRow> bounds = ranges.bounds();
    int buckets = input.getNumPartitions() / (bounds.size() + 1);
    List<MergeRdd.Group> groups = new ArrayList<>();
    for (int range = 0; range <= bounds.size(); range++) {
      groups.add(
          new MergeRdd.Group(
              buckets,
              range == 0 ? null : bounds.get(range - 1),
              range == bounds.size() ? null : bounds.get(range)));
    }
    return new MergeRdd(input, groups, schema(), sortKey(child, keys), rows());
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return child.outputOrdering();
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public List<Object> args() {
    return List.of(keys, ranges, child);
  }
}
