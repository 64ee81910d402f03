package io.dovetail.compat;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Base of our expressions. */
public abstract class ExpressionNode extends Expression implements CaseClass, Serializable {
  @Override
  public abstract List<Object> args();

  @Override
  public Seq<Expression> children() {
    return CaseClass.children(this, Expression.class);
  }

  @Override
  public final Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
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
