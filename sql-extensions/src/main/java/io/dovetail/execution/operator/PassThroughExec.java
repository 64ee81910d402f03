package io.dovetail.execution.operator;

import io.dovetail.compat.PhysicalNode;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** An operator that hands on some or all of its child's rows, in place and in order. */
public abstract class PassThroughExec extends PhysicalNode {
  private final SparkPlan child;

  public PassThroughExec(SparkPlan child) {
    this.child = child;
  }

  public final SparkPlan child() {
    return child;
  }

  @Override
  public final Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public final Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return child.outputOrdering();
  }
}
