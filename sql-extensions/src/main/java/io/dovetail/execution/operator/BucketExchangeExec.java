package io.dovetail.execution.operator;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.PhysicalNode;
import io.dovetail.compat.Scala;
import io.dovetail.shuffle.HeldBlocks;
import io.dovetail.shuffle.RowBlocks;
import io.dovetail.table.BucketFunction;
import io.dovetail.table.ColumnTable;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.collection.immutable.Seq;

/** Sends each row to the partition of its bucket, in {@link RowBlocks}, and sorts each bucket. */
public final class BucketExchangeExec extends PhysicalNode {
  /** On the logical node of an exchange whose output only one job reads. */
  public static final TreeNodeTag<HeldBlocks> HELD = new TreeNodeTag<>("dovetail_held_blocks");

  private final Seq<Expression> hashed;
  private final int buckets;
  private final Seq<SortOrder> order;
  private final SparkPlan child;
  private final SQLMetric bytes =
      SQLMetrics.createSizeMetric(sparkContext(), "data size", /* initValue= */ -1);

  /**
   * Creates the exchange.
   *
   * @param hashed attributes of the child
   */
  public BucketExchangeExec(
      Seq<Expression> hashed, int buckets, Seq<SortOrder> order, SparkPlan child) {
    this.order = order;
    this.hashed = hashed;
    this.buckets = buckets;
    this.child = child;
  }

  @Override
  public List<Object> args() {
    return List.of(hashed, buckets, order, child);
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return order;
  }

  @Override
  public Partitioning outputPartitioning() {
    return new HashPartitioning(hashed, buckets);
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(Map.of("dataSize", bytes));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    List<Attribute> columns = list(output());
    List<Integer> fields =
        list(hashed).stream().map(column -> Expressions.ordinal(column, columns)).toList();
    BucketFunction bucket =
        new BucketFunction(
            Expressions.schemaOf(ColumnTable.pick(columns, fields)), fields, buckets);
    return RowBlocks.shuffle(
        child.execute(),
        schema(),
        buckets,
        () -> bucket::of,
        Expressions.bindOrder(list(order), columns),
        Scala.optional(logicalLink())
            .flatMap(arrange -> Scala.optional(arrange.getTagValue(HELD)))
            .orElse(HeldBlocks.NONE),
        bytes);
  }
}
