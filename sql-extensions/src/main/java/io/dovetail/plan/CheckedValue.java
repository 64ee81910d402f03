package io.dovetail.plan;

import io.dovetail.compat.ExpressionNode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

/** An expression that hands on a value unchanged, or fails the statement. */
abstract class CheckedValue extends ExpressionNode {
  private final Expression value;

  CheckedValue(Expression value) {
    this.value = value;
  }

  final Expression value() {
    return value;
  }

  /** Saying no would let the optimizer drop the value, and so its check, from a test for NULL. */
  @Override
  public final boolean nullable() {
    return true;
  }

  @Override
  public final DataType dataType() {
    return value.dataType();
  }
}
