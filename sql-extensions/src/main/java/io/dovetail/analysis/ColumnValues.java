package io.dovetail.analysis;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Scala;
import io.dovetail.plan.FitsFloat;
import io.dovetail.plan.Stored;
import io.dovetail.table.ColumnTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MapFromArrays;
import org.apache.spark.sql.catalyst.expressions.MapKeys;
import org.apache.spark.sql.catalyst.expressions.MapValues;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Fits values to the columns of a table: names, casts, lengths, defaults and NULLs. */
final class ColumnValues {
  /** How the fields of a struct value find their places. */
  enum Fields {
    BY_POSITION,
    /** If the names are those of the column's fields. */
    BY_NAME
  }

  private final ColumnTable table;

  ColumnValues(ColumnTable table) {
    this.table = table;
  }

  int column(String name) {
    return Names.find(table.schema(), name)
        .orElseThrow(() -> WriteErrors.unknownColumn(table, name));
  }

  static Expression defaultOf(StructField column) {
    return ResolveDefaultColumns.getDefaultValueExprOrNullLit(
        column.copy(column.name(), column.dataType(), /* nullable= */ true, column.metadata()));
  }

  /** The value as the column stores it. */
  Alias store(int column, Expression value, Fields fields) {
    StructField field = table.schema().apply(column);
    Expression fitted = cast(field.name(), value, field.dataType(), fields);
    Option<DataType> declared = CharVarcharUtils.getRawType(field.metadata());
    if (declared.isDefined() && !SQLConf.get().charVarcharAsString()) {
      fitted = CharVarcharUtils.stringLengthCheck(fitted, declared.get());
    }
    boolean refusesNull = table.key().contains(column) || table.sequence().contains(column);
    if (refusesNull || !fitted.equals(value)) {
      fitted = new Stored(fitted, new Stored.Place(table.name(), field.name(), refusesNull));
    }
    return Expressions.named(field.name(), fitted);
  }

  Expression cast(String column, Expression value, DataType declared, Fields fields) {
    DataType type = declared.asNullable();
    Expression ordered = fields == Fields.BY_NAME ? reorder(value, type) : value;
    if (ordered.dataType().equals(type)) {
      return ordered;
    }
    if (!Cast.canAnsiCast(ordered.dataType(), type)) {
      throw WriteErrors.wrongType(table, column, value.dataType(), type);
    }
    return Expressions.cast(
        FitsFloat.of(ordered, new FitsFloat.Target(table.name(), column, type)), type);
  }

  /** Puts struct fields in the order of the column's, at any depth. */
  private static Expression reorder(Expression value, DataType type) {
    if (value.dataType().sameType(type)) {
      return value;
    }
    if (value.dataType() instanceof ArrayType && type instanceof ArrayType array) {
      return eachElement(value, array.elementType());
    }
    if (value.dataType() instanceof MapType && type instanceof MapType map) {
      return new MapFromArrays(
          eachElement(new MapKeys(value), map.keyType()),
          eachElement(new MapValues(value), map.valueType()));
    }
    if (!(value.dataType() instanceof StructType from
        && type instanceof StructType to
        && from.size() == to.size())) {
      return value;
    }
    if (IntStream.range(0, to.size())
            .allMatch(i -> Names.find(from, to.apply(i).name()).orElse(i) == i)
        && Arrays.stream(to.fieldNames()).anyMatch(name -> Names.find(from, name).isEmpty())) {
      return value;
    }
    List<Expression> fields = new ArrayList<>();
    for (StructField field : to.fields()) {
      Optional<Integer> place = Names.find(from, field.name());
      if (place.isEmpty()) {
        throw WriteErrors.otherFieldNames(from, to);
      }
      fields.add(Literal.create(field.name(), DataTypes.StringType));
      fields.add(reorder(new GetStructField(value, place.get(), Scala.none()), field.dataType()));
    }
    Expression struct = new CreateNamedStruct(seq(fields));
    return new If(new IsNull(value), Expressions.nullOf(struct.dataType()), struct);
  }

  private static Expression eachElement(Expression array, DataType type) {
    ArrayType from = (ArrayType) array.dataType();
    NamedLambdaVariable element =
        new NamedLambdaVariable(
            "element",
            from.elementType(),
            from.containsNull(),
            NamedExpression.newExprId(),
            new AtomicReference<>());
    Expression reordered = reorder(element, type);
    return reordered.equals(element)
        ? array
        : new ArrayTransform(
            array,
            new LambdaFunction(
                reordered, Scala.<NamedExpression>seq(element), /* hidden= */ false));
  }
}
