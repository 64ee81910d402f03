package io.dovetail.compat;

import static io.dovetail.compat.Scala.seq;

import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.Seq;

/** Base of our logical nodes that have no children. */
public abstract class LogicalLeaf extends LogicalNode implements LeafNode {
  @Override
  public final Seq<LogicalPlan> children() {
    return seq();
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }
}
