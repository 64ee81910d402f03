package io.dovetail.plan;

import io.dovetail.compat.ExpressionNode;
import io.dovetail.compat.Expressions;
import io.dovetail.table.KeyType;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * A value as bytes that are equal only if the values are the same. It serves types that cannot be
 * compared, such as maps, and those whose {@code =} hides differences, such as DOUBLE.
 */
public final class Fingerprint extends ExpressionNode implements CodegenFallback {
  private final Expression value;
  private transient @Nullable UnsafeProjection toBytes;

  public Fingerprint(Expression value) {
    this.value = value;
  }

  /** The value itself where that is exact. */
  public static Expression exact(Expression value) {
    return KeyType.of(value.dataType()).isPresent() ? value : new Fingerprint(value);
  }

  @Override
  public synchronized Object eval(InternalRow input) {
    if (toBytes == null) {
      toBytes =
          Expressions.projection(
              List.of(new BoundReference(0, value.dataType(), /* nullable= */ true)));
    }
    return toBytes
        .apply(new GenericInternalRow(new Object[] {value.eval(input)}))
        .copy()
        .getBytes();
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public DataType dataType() {
    return DataTypes.BinaryType;
  }

  @Override
  public List<Object> args() {
    return List.of(value);
  }
}
