package io.dovetail.plan;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.LogicalNode;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import scala.collection.immutable.Seq;

/** A node that analysis replaces. Until then it has no columns, and the plan is unresolved. */
abstract class Placeholder extends LogicalNode {
  @Override
  public final Seq<Attribute> output() {
    return seq();
  }

  @Override
  public final boolean resolved() {
    return false;
  }
}
