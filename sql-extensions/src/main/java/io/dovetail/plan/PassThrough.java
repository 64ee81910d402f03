package io.dovetail.plan;

import io.dovetail.compat.LogicalNode;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.Seq;

/** A node that hands on its child's columns, and needs all of them. */
public abstract class PassThrough extends LogicalNode {
  private final LogicalPlan child;

  PassThrough(LogicalPlan child) {
    this.child = child;
  }

  public final LogicalPlan child() {
    return child;
  }

  @Override
  public final Seq<Attribute> output() {
    return child.output();
  }
}
