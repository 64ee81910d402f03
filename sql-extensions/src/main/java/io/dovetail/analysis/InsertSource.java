package io.dovetail.analysis;

import io.dovetail.analysis.ColumnValues.Fields;
import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.log.ReplayToken;
import io.dovetail.plan.Fail;
import io.dovetail.plan.Markers;
import io.dovetail.plan.Write;
import io.dovetail.plan.Write.Extra;
import io.dovetail.plan.Write.Kind;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DataErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.analysis.ResolvedInlineTable;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/**
 * Turns the query of a PUT or INSERT into whole rows of the table.
 *
 * @param listed the column list; empty if there is none
 */
public record InsertSource(ColumnTable table, Kind kind, List<String> listed, Matching matching) {
  /** The column of a stream's rows that says what to do: 0 and 1 put the row, 2 deletes its key. */
  public static final String EVENT_TYPE = "_eventType";

  /** How the query's columns find the table's. */
  public enum Matching {
    BY_POSITION,
    BY_NAME,
    /** By name. Later rows win, and {@link #EVENT_TYPE} may be among the columns. */
    EVENTS
  }

  /** The rows, and what they are. */
  public record Shaped(Write write, LogicalPlan rows) {}

  public Shaped shape(LogicalPlan query, Optional<ReplayToken> token) {
    List<Attribute> given = Plans.output(query);
    List<Extra> extras = new ArrayList<>();
    List<NamedExpression> after = new ArrayList<>();
    LogicalPlan source = query;
    Optional<Attribute> event =
        given.stream()
            .filter(
                column -> matching == Matching.EVENTS && column.name().equalsIgnoreCase(EVENT_TYPE))
            .findFirst();
    if (event.isPresent()) {
      if (kind != Kind.PUT) {
        throw WriteErrors.noKey("a stream with " + EVENT_TYPE, table);
      }
      given.remove(event.get());
      extras.add(Extra.DELETES);
      after.add(Expressions.named("deletes", deletes(event.get())));
    }
    if (matching == Matching.EVENTS) {
      for (Extra extra : List.of(Extra.ARRIVAL, Extra.ORIGIN)) {
        String name = extra == Extra.ARRIVAL ? Markers.ARRIVAL : Markers.ORIGIN;
        Attribute column =
            given.stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
        given.remove(column);
        if (kind == Kind.PUT) {
          extras.add(extra);
          after.add(column);
        }
      }
    } else if (kind == Kind.PUT && hasSeveralValues(query)) {
      Alias arrival = Expressions.named("arrival", new MonotonicallyIncreasingID());
      source = Plans.extend(Plans.gather(query), List.of(arrival));
      extras.add(Extra.ARRIVAL);
      after.add(arrival.toAttribute());
    }
    Map<Integer, NamedExpression> values = values(given);
    List<NamedExpression> fields = new ArrayList<>(values.values());
    fields.addAll(after);
    return new Shaped(
        new Write(kind, List.copyOf(values.keySet()), extras, token, Optional.empty()),
        Plans.project(fields, source));
  }

  /** Whether Delta's schema evolution could change the table to fit these columns. */
  boolean mayEvolveSchema(List<Attribute> given) {
    List<String> names = getColumnNames(given);
    return given.size() > names.size()
        || IntStream.range(0, given.size())
            .anyMatch(i ->
                Names.find(table.schema(), names.get(i))
                    .filter(column ->
                        fitsType(given.get(i).dataType(), table.schema().apply(column).dataType()))
                    .isEmpty());
  }

  private static boolean fitsType(DataType value, DataType column) {
    return value.sameType(column)
        || (column instanceof AtomicType && Cast.canUpCast(value, column));
  }

  private List<String> getColumnNames(List<Attribute> given) {
    if (!listed.isEmpty()) {
      return listed;
    }
    return matching == Matching.BY_POSITION
        ? List.of(table.schema().fieldNames())
        : given.stream().map(Attribute::name).toList();
  }

  /** Has a value for each column, but for unlisted ones that Delta generates. */
  private Map<Integer, NamedExpression> values(List<Attribute> given) {
    List<String> names = getColumnNames(given);
    if (names.size() != given.size()) {
      throw WriteErrors.columnCount(table, names, given.size());
    }
    ColumnValues columns = new ColumnValues(table);
    Fields fields = matching == Matching.BY_POSITION ? Fields.BY_POSITION : Fields.BY_NAME;
    Map<Integer, NamedExpression> values = new TreeMap<>();
    for (int i = 0; i < names.size(); i++) {
      int column = columns.column(names.get(i));
      if (values.put(column, columns.store(column, given.get(i), fields)) != null) {
        throw WriteErrors.repeatedColumn(table, names.get(i));
      }
    }
    for (int column : table.allColumns()) {
      StructField field = table.schema().apply(column);
      if (!table.isGenerated(column)) {
        values.computeIfAbsent(
            column, unlisted -> columns.store(column, ColumnValues.defaultOf(field), fields));
      } else if (!values.containsKey(column)
          && table.indexColumns().contains(column)
          && table.hasKey()) {
        throw WriteErrors.missingKey(table, field.name());
      }
    }
    return values;
  }

  private Expression deletes(Attribute event) {
    Expression type = Expressions.tryCast(event, DataTypes.DoubleType);
    IntFunction<Expression> is =
        value -> new EqualNullSafe(type, new Literal((double) value, DataTypes.DoubleType));
    Expression known = new Or(is.apply(0), new Or(is.apply(1), is.apply(2)));
    String name = table.name();
    return new If(
        Fail.when(
            new Not(known),
            Expressions.schemaOf(List.of(event)),
            List.of(event),
            shown -> DataErrors.unknownEvent(name, shown)),
        is.apply(2),
        Expressions.FALSE);
  }

  /** Whether the query is a VALUES list with more than one row. */
  private static boolean hasSeveralValues(LogicalPlan query) {
    if (query instanceof WithCTE with) {
      return hasSeveralValues(with.plan());
    }
    return (query instanceof LocalRelation rows && rows.data().lengthCompare(1) > 0)
        || (query instanceof ResolvedInlineTable values && values.rows().lengthCompare(1) > 0);
  }
}
