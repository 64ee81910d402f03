package io.dovetail.compat;

import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Base of our physical operators. */
public abstract class PhysicalNode extends SparkPlan implements CaseClass {
  @Override
  public abstract List<Object> args();

  @Override
  public Seq<SparkPlan> children() {
    return CaseClass.children(this, SparkPlan.class);
  }

  @Override
  public final SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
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
