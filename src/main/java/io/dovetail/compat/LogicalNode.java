package io.dovetail.compat;

import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Base of our logical plan nodes. A node without children extends {@link LogicalLeaf}. */
public abstract class LogicalNode extends LogicalPlan implements CaseClass {
  @Override
  public abstract List<Object> args();

  @Override
  public Seq<LogicalPlan> children() {
    return CaseClass.children(this, LogicalPlan.class);
  }

  @Override
  public final LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return legacyWithNewChildren(children);
  }

  @Override
  public final int productArity() {
    return args().size();
  }

  @Override
  public final Object productElement(int index) {
    return args().get(index);
  }

  @Override
  public final boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return CaseClass.equal(this, other);
  }

  @Override
  public final int hashCode() {
    return args().hashCode();
  }
}
