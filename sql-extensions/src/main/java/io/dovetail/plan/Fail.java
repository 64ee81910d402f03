package io.dovetail.plan;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.ExpressionNode;
import io.dovetail.compat.Expressions;
import io.dovetail.table.DataErrors;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Fails the statement, with an error that shows some values of the row. */
public final class Fail extends ExpressionNode {
  /** Makes the error from the values, as text. */
  public interface Failure extends Serializable {
    RuntimeException error(String values);
  }

  private final Expression values;
  private final Failure failure;

  /**
   * Creates the expression.
   *
   * @param values a struct
   */
  public Fail(Expression values, Failure failure) {
    this.values = values;
    this.failure = failure;
  }

  /** A condition that is true, or fails the statement. */
  public static Expression when(
      Expression wrong, StructType names, List<? extends Expression> shown, Failure failure) {
    List<Expression> fields = new ArrayList<>();
    for (int i = 0; i < shown.size(); i++) {
      fields.add(Literal.create(names.apply(i).name(), DataTypes.StringType));
      fields.add(shown.get(i));
    }
    return new If(wrong, new Fail(new CreateNamedStruct(seq(fields)), failure), Expressions.TRUE);
  }

  /** Generated code calls this. */
  public RuntimeException error(InternalRow row) {
    return failure.error(DataErrors.show((StructType) values.dataType(), row));
  }

  @Override
  public Object eval(InternalRow input) {
    throw error((InternalRow) values.eval(input));
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode row = values.genCode(context);
    String self = context.addReferenceObj("fail", this, Fail.class.getName());
    return Expressions.code(
        result,
        """
        %s
        boolean %s = false;
        boolean %s = false;
        if (true) throw %s.error(%s);
        """
            .formatted(row.code(), result.isNull(), result.value(), self, row.value()));
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public DataType dataType() {
    return DataTypes.BooleanType;
  }

  @Override
  public List<Object> args() {
    return List.of(values, failure);
  }

  @Override
  public String toString() {
    return "fail(" + values + ")";
  }
}
