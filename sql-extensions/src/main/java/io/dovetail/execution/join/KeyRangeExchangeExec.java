package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.PhysicalNode;
import io.dovetail.compat.Scala;
import io.dovetail.shuffle.HeldBlocks;
import io.dovetail.shuffle.RowBlocks;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.collection.immutable.Seq;

/**
 * Sends each row to the partition of its key's range, in {@link RowBlocks}.
 *
 * <p>It is not one of Spark's exchanges, so adaptive execution leaves its partitions alone. It also
 * cannot mistake the size of one input for that of the join above.
 */
public final class KeyRangeExchangeExec extends PhysicalNode {
  private final Seq<Expression> keys;
  private final KeyRanges ranges;
  private final SparkPlan child;
  private final SQLMetric bytes =
      SQLMetrics.createSizeMetric(sparkContext(), "data size", /* initValue= */ -1);

  public KeyRangeExchangeExec(Seq<Expression> keys, KeyRanges ranges, SparkPlan child) {
    this.keys = keys;
    this.ranges = ranges;
    this.child = child;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    KeyRanges chosen = ranges;
    int count = chosen.bounds().size() + 1;
    List<Attribute> columns = list(output());
    List<Expression> bound =
        list(keys).stream().map(key -> Expressions.bind(key, columns)).toList();
    return RowBlocks.shuffle(
        child.execute(),
        schema(),
        count,
        () -> chosen.finder(bound),
        List.of(),
        HeldBlocks.NONE,
        bytes);
  }

  @Override
  public Partitioning outputPartitioning() {
    return new UnknownPartitioning(ranges.count());
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(Map.of("dataSize", bytes));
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
