package io.dovetail.execution.write;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.table.ColumnTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnresolvedNamedLambdaVariable;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.constraints.Constraint;
import org.apache.spark.sql.delta.constraints.Constraints;
import org.apache.spark.sql.delta.constraints.Constraints.Check;
import org.apache.spark.sql.delta.constraints.Constraints.NotNull;
import org.apache.spark.sql.delta.constraints.DeltaInvariantCheckerExec;
import org.apache.spark.sql.delta.constraints.Invariants;

/** A table's NOT NULL and CHECK constraints, as Delta evaluates them. */
final class TableConstraints {
  private final SparkSession spark;
  private final ColumnTable table;
  private final List<Constraint> all = new ArrayList<>();

  TableConstraints(SparkSession spark, ColumnTable table, Metadata metadata) {
    this.spark = spark;
    this.table = table;
    all.addAll(list(Constraints.getCheckConstraints(metadata, spark)));
    all.addAll(list(Invariants.getFromSchema(metadata.schema(), spark)));
    // Analysis has put the check for a NULL key into the query.
    all.removeIf(constraint ->
        constraint instanceof NotNull && table.key().containsAll(getColumns(constraint)));
  }

  /** The other columns that the constraints on some columns read. */
  List<Integer> getReferencedColumns(List<Integer> assigned) {
    return getConstraintsOn(assigned).stream()
        .flatMap(constraint -> getColumns(constraint).stream())
        .filter(column -> !assigned.contains(column))
        .distinct()
        .toList();
  }

  /**
   * The checks that assigning some columns calls for.
   *
   * @param fields the table's columns that are the first fields of a row
   */
  List<Expression> buildChecks(List<Integer> assigned, List<Integer> fields) {
    List<Attribute> row = list(DataTypeUtils.toAttributes(table.select(fields).asNullable()));
    return list(
            DeltaInvariantCheckerExec.buildInvariantChecks(
                seq(row), seq(getConstraintsOn(assigned)), spark))
        .stream()
        .<Expression>map(check -> Expressions.bind(check, row))
        .toList();
  }

  private List<Constraint> getConstraintsOn(List<Integer> assigned) {
    return all.stream()
        .filter(constraint ->
            getColumns(constraint).isEmpty()
                || !Collections.disjoint(getColumns(constraint), assigned))
        .toList();
  }

  private List<Integer> getColumns(Constraint constraint) {
    List<String> names =
        constraint instanceof NotNull notNull
            ? List.of(notNull.column().head())
            : list(((Check) constraint).expression().collectLeaves()).stream()
                .flatMap(TableConstraints::getColumnName)
                .toList();
    return table.allColumns().stream()
        .filter(column ->
            names.stream().anyMatch(table.schema().apply(column).name()::equalsIgnoreCase))
        .toList();
  }

  /** The parser takes every name within a lambda for one of its variables. */
  private static Stream<String> getColumnName(Expression leaf) {
    if (leaf instanceof UnresolvedNamedLambdaVariable variable) {
      return Stream.of(variable.nameParts().head());
    }
    return leaf instanceof UnresolvedAttribute column
        ? Stream.of(column.nameParts().head())
        : Stream.of();
  }
}
