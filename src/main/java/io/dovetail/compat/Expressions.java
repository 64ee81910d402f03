package io.dovetail.compat;

import static io.dovetail.compat.Scala.seq;

import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.NullsLast$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.optimizer.InjectRuntimeFilter$;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/** Builds Catalyst expressions, whose constructors have many arguments and change with Spark. */
public final class Expressions {
  public static final Literal TRUE = Literal.TrueLiteral();
  public static final Literal FALSE = Literal.FalseLiteral();

  private static final package$ PACKAGE = package$.MODULE$;

  private Expressions() {}

  public static Literal literal(long value) {
    return new Literal(value, DataTypes.LongType);
  }

  public static Literal literal(int value) {
    return new Literal(value, DataTypes.IntegerType);
  }

  public static Literal nullOf(DataType type) {
    return new Literal(null, type);
  }

  /** A new nullable column. */
  public static Attribute attribute(String name, DataType type) {
    return new AttributeReference(
        name, type, /* nullable= */ true, Metadata.empty(), NamedExpression.newExprId(), seq());
  }

  /** A new column that holds the value, without the value's metadata. */
  public static Alias named(String name, Expression value) {
    return new Alias(
        value, name, NamedExpression.newExprId(), seq(), Scala.some(Metadata.empty()), seq());
  }

  /** A cast that fails on malformed or overflowing input, whatever the session's ANSI mode. */
  public static Cast cast(Expression value, DataType type) {
    return new Cast(value, type, Scala.some(SQLConf.get().sessionLocalTimeZone()), EvalMode.ANSI());
  }

  public static Cast tryCast(Expression value, DataType type) {
    return new Cast(value, type, Scala.some(SQLConf.get().sessionLocalTimeZone()), EvalMode.TRY());
  }

  public static Expression allOf(List<? extends Expression> conditions) {
    if (conditions.size() < 2) {
      return conditions.isEmpty() ? TRUE : conditions.get(0);
    }
    int half = conditions.size() / 2;
    return new And(
        allOf(conditions.subList(0, half)), allOf(conditions.subList(half, conditions.size())));
  }

  /** The conjunction of a comparison of each pair. */
  public static Expression pairwise(
      List<? extends Expression> left,
      List<? extends Expression> right,
      BinaryOperator<Expression> comparison) {
    return allOf(
        IntStream.range(0, left.size())
            .mapToObj(i -> comparison.apply(left.get(i), right.get(i)))
            .toList());
  }

  public static List<SortOrder> ascending(List<? extends Expression> values) {
    return values.stream()
        .map(value -> new SortOrder(value, Ascending$.MODULE$, NullsFirst$.MODULE$, seq()))
        .toList();
  }

  public static SortOrder descending(Expression value) {
    return new SortOrder(value, Descending$.MODULE$, NullsLast$.MODULE$, seq());
  }

  public static Expression bind(Expression expression, List<Attribute> input) {
    return BindReferences.bindReference(
        expression, PACKAGE.AttributeSeq(seq(input)), /* allowFailures= */ false);
  }

  /** Which field of the input a column is. */
  public static int ordinal(Expression column, List<Attribute> input) {
    return ((BoundReference) bind(column, input)).ordinal();
  }

  public static List<SortOrder> bindOrder(List<SortOrder> order, List<Attribute> input) {
    return order.stream().map(by -> (SortOrder) bind(by, input)).toList();
  }

  /** References to the fields of a row, which starts with {@code offset} other fields. */
  public static List<Expression> fields(StructType schema, int offset) {
    return IntStream.range(0, schema.size())
        .<Expression>mapToObj(
            i -> new BoundReference(offset + i, schema.apply(i).dataType(), /* nullable= */ true))
        .toList();
  }

  public static UnsafeProjection projection(List<? extends Expression> bound) {
    return UnsafeProjection.create(Scala.<Expression>seq(bound));
  }

  /** Makes {@code UnsafeRow}s without generating code, which takes longer than a few rows do. */
  public static UnsafeProjection fewToUnsafe(StructType schema) {
    return new InterpretedUnsafeProjection(fields(schema, 0).toArray(Expression[]::new));
  }

  public static StructType schemaOf(List<Attribute> columns) {
    return DataTypeUtils.fromAttributes(seq(columns));
  }

  /** The generated code of an expression, which declares both variables of its result. */
  public static ExprCode code(ExprCode result, String java) {
    return new ExprCode(new CodeBlock(seq(java), seq()), result.isNull(), result.value());
  }

  /** Conditions in a form that does not depend on the identity of the input's attributes. */
  public static Seq<Expression> normalize(Seq<Expression> conditions, List<Attribute> input) {
    return QueryPlan.normalizePredicates(conditions, PACKAGE.AttributeSeq(seq(input)));
  }

  /** The conditions that a chain of ANDs joins. */
  public static List<Expression> conjuncts(Expression condition) {
    return List.copyOf(
        Scala.list(InjectRuntimeFilter$.MODULE$.splitConjunctivePredicates(condition)));
  }

  /** Whether it calls {@code input_file_name()} or its kin, which only Spark's file scan feeds. */
  public static boolean readsFileDetails(Expression expression) {
    return !expression.deterministic()
        && expression.exists(part ->
            part instanceof InputFileName
                || part instanceof InputFileBlockStart
                || part instanceof InputFileBlockLength);
  }

  /** The value beside the first condition that holds, or else NULL. */
  public static Expression caseWhen(
      List<? extends Expression> conditions, List<? extends Expression> values, DataType type) {
    List<Tuple2<Expression, Expression>> branches =
        IntStream.range(0, conditions.size())
            .mapToObj(i -> new Tuple2<Expression, Expression>(conditions.get(i), values.get(i)))
            .toList();
    return branches.isEmpty()
        ? nullOf(type)
        : new CaseWhen(seq(branches), Scala.some(nullOf(type)));
  }

  /** The expression with other values in the place of some columns. */
  public static Expression replace(
      Expression expression, List<Attribute> old, List<? extends Expression> fresh) {
    List<ExprId> ids = old.stream().map(Attribute::exprId).toList();
    return expression.transformUp(
        Scala.rewrite(part ->
            part instanceof Attribute column && ids.contains(column.exprId())
                ? fresh.get(ids.indexOf(column.exprId()))
                : part));
  }

  /** The value beneath any casts to a wider integer type, which change no number. */
  public static Expression unwidened(Expression value) {
    return value instanceof Cast cast
            && isAmongIntegers(cast)
            && Cast.canUpCast(cast.child().dataType(), cast.dataType())
        ? unwidened(cast.child())
        : value;
  }

  public static boolean isAmongIntegers(Cast cast) {
    return cast.dataType() instanceof IntegralType
        && cast.child().dataType() instanceof IntegralType;
  }
}
