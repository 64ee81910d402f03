package io.dovetail.write;

import io.dovetail.compat.Expressions;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.jspecify.annotations.Nullable;

/** Runs a table's constraints on rows. */
final class RowChecks {
  private final @Nullable UnsafeProjection checks;

  RowChecks(List<Expression> bound) {
    checks = bound.isEmpty() ? null : Expressions.projection(bound);
    if (checks != null) {
      checks.initialize(0);
    }
  }

  void check(InternalRow row) {
    if (checks != null) {
      checks.apply(row);
    }
  }
}
