package io.dovetail.plan;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.table.DataErrors;
import io.dovetail.table.DovetailException;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * A value on its way into a column. If it cannot be made or may not be NULL, the error says where.
 */
public final class Stored extends CheckedValue implements ConditionalExpression {
  /** The column, for messages. */
  public record Place(String table, String column, boolean refusesNull) implements Serializable {
    public RuntimeException nullValue() {
      return DataErrors.nullValue(table, column);
    }

    public RuntimeException explain(RuntimeException failure) {
      return failure instanceof SparkThrowable && !(failure instanceof DovetailException)
          ? DataErrors.unfitValue(table, column, failure)
          : failure;
    }
  }

  private final Place place;

  public Stored(Expression value, Place place) {
    super(value);
    this.place = place;
  }

  /** Whether a value is just that of a column, checked or not. */
  public static boolean keeps(Expression value, Attribute column) {
    return column.semanticEquals(value instanceof Stored checked ? checked.value() : value);
  }

  @Override
  public @Nullable Object eval(InternalRow input) {
    Object result;
    try {
      result = value().eval(input);
    } catch (RuntimeException e) {
      throw place.explain(e);
    }
    if (result == null && place.refusesNull()) {
      throw place.nullValue();
    }
    return result;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode inner = value().genCode(context);
    String where = context.addReferenceObj("place", place, Place.class.getName());
    return Expressions.code(
        result,
        """
        boolean %1$s;
        %2$s %3$s;
        try {
          %4$s
          %1$s = %5$s;
          %3$s = %6$s;
        } catch (RuntimeException %9$s) {
          throw %7$s.explain(%9$s);
        }
        if (%8$s && %1$s) throw %7$s.nullValue();
        """
            .formatted(
                result.isNull(),
                CodeGenerator.javaType(dataType()),
                result.value(),
                inner.code(),
                inner.isNull(),
                inner.value(),
                where,
                place.refusesNull(),
                context.freshName("failure")));
  }

  /**
   * As a conditional expression, this keeps Spark from evaluating parts of it outside the catch.
   */
  @Override
  public Seq<Expression> alwaysEvaluatedInputs() {
    return seq();
  }

  @Override
  public ConditionalExpression withNewAlwaysEvaluatedInputs(Seq<Expression> inputs) {
    return this;
  }

  @Override
  public Seq<Seq<Expression>> branchGroups() {
    return seq();
  }

  @Override
  public List<Object> args() {
    return List.of(value(), place);
  }

  @Override
  public String toString() {
    return "stored(" + value() + ")";
  }
}
