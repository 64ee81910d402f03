package io.dovetail.parser;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;
import static org.apache.spark.sql.catalyst.parser.SqlBaseParser.ASTERISK;
import static org.apache.spark.sql.catalyst.parser.SqlBaseParser.COMMA;
import static org.apache.spark.sql.catalyst.parser.SqlBaseParser.EQ;
import static org.apache.spark.sql.catalyst.parser.SqlBaseParser.FROM;
import static org.apache.spark.sql.catalyst.parser.SqlBaseParser.IDENTIFIER;
import static org.apache.spark.sql.catalyst.parser.SqlBaseParser.LEFT_PAREN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseParser.RIGHT_PAREN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseParser.ROW;
import static org.apache.spark.sql.catalyst.parser.SqlBaseParser.SELECT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseParser.TABLE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseParser.VALUES;
import static org.apache.spark.sql.catalyst.parser.SqlBaseParser.WITH;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.plan.Markers;
import io.dovetail.shim.PlanShims;
import java.util.List;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedSubqueryColumnAliases;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;

/** {@code SET (a, b) = [ROW] (x, y)} and {@code SET (a, b) = (query)}. */
final class RowAssignments {
  private RowAssignments() {}

  /** Turns the assignment at an index into {@code marker = marker(marker(a, b), values)}. */
  static void splice(Statement update, int start) {
    int equals = update.skip(start);
    int values = update.type(equals + 1) == ROW ? equals + 2 : equals + 1;
    if (update.type(equals) != EQ || update.type(values) != LEFT_PAREN) {
      throw ParseErrors.badRowAssignment(update.token(equals));
    }
    int end = update.skip(values);
    update
        .replace(start, start)
        .addText(start, IDENTIFIER, Markers.ROW)
        .add(start, EQ)
        .addText(start, IDENTIFIER, Markers.ROW)
        .add(start, LEFT_PAREN)
        .addText(start, IDENTIFIER, Markers.ROW)
        .replace(equals, values)
        .add(equals, COMMA);
    switch (update.type(values + 1)) {
      case SELECT, WITH, VALUES, TABLE, FROM ->
          update
              .add(values, LEFT_PAREN, SELECT, ASTERISK, FROM)
              .replace(end, end)
              .add(end - 1, RIGHT_PAREN, RIGHT_PAREN);
      default ->
          update
              .addText(values, IDENTIFIER, Markers.ROW)
              .replace(end, end)
              .add(end - 1, RIGHT_PAREN);
    }
  }

  /** One assignment for each column. Any other assignment is returned as it is. */
  static List<Assignment> expand(Assignment assignment, Token position) {
    if (!(assignment.value() instanceof UnresolvedFunction marker
        && list(marker.nameParts()).equals(List.of(Markers.ROW)))) {
      return List.of(assignment);
    }
    List<Expression> columns = list(marker.arguments().head().children());
    List<Expression> values =
        marker.arguments().last() instanceof ScalarSubquery query
            ? extractFields(query, columns.size())
            : list(marker.arguments().last().children());
    if (columns.isEmpty()
        || columns.size() != values.size()
        || !columns.stream().allMatch(UnresolvedAttribute.class::isInstance)) {
      throw ParseErrors.badRowAssignment(position);
    }
    return IntStream.range(0, columns.size())
        .mapToObj(i -> new Assignment(columns.get(i), values.get(i)))
        .toList();
  }

  /** The fields share one subquery that returns a struct, so that it is evaluated once. */
  private static List<Expression> extractFields(ScalarSubquery query, int fieldCount) {
    List<String> names = IntStream.range(0, fieldCount).mapToObj(i -> "field" + i).toList();
    Expression struct =
        CreateStruct.apply(
            Scala.<Expression>seq(names.stream().map(UnresolvedAttribute::quoted).toList()));
    Expression row =
        query.withNewPlan(
            Plans.project(
                List.of(Expressions.named("row", struct)),
                new UnresolvedSubqueryColumnAliases(seq(names), query.plan())));
    return IntStream.range(0, fieldCount)
        .mapToObj(i -> PlanShims.callFunction(Markers.ROW, row, Expressions.literal(i)))
        .toList();
  }
}
