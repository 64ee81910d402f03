package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;

/** The columns that an UPDATE or DELETE names. Their qualifiers tell which relation it changes. */
final class Mentions {
  private final List<String> assignedQualifiers;
  private final List<UnresolvedAttribute> columns = new ArrayList<>();

  Mentions(List<Assignment> assignments, Expression where, LogicalPlan from) {
    assignedQualifiers =
        assignments.stream()
            .map(assignment -> Names.ofColumn(assignment.key()))
            .filter(name -> name.size() > 1)
            .map(name -> name.get(0))
            .toList();
    assignments.forEach(assignment -> collect(assignment, columns));
    collect(where, columns);
    collectFromJoins(from, columns);
  }

  /** Whether a SET column has several names, of which this is the first. */
  boolean assignsThrough(String alias) {
    return assignedQualifiers.stream().anyMatch(qualifier -> Names.same(alias, qualifier));
  }

  /** Whether any column is qualified by a table's name. */
  boolean refersTo(String table) {
    return columns.stream().anyMatch(column -> Names.isQualifiedBy(column, table));
  }

  private static void collectFromJoins(LogicalPlan node, List<UnresolvedAttribute> found) {
    if (node instanceof Join join) {
      Scala.optional(join.condition()).ifPresent(condition -> collect(condition, found));
    }
    list(node.children()).forEach(child -> collectFromJoins(child, found));
  }

  /** A subquery that reads a table of the same name hides the outer one. */
  private static void collect(Expression expression, List<UnresolvedAttribute> found) {
    if (expression instanceof UnresolvedAttribute column) {
      found.add(column);
    } else if (expression instanceof SubqueryExpression subquery) {
      List<UnresolvedAttribute> inner = new ArrayList<>();
      for (LogicalPlan node : Plans.findAll(subquery.plan(), LogicalPlan.class)) {
        list(node.expressions()).forEach(each -> collect(each, inner));
      }
      List<String> own = declaredNames(subquery.plan());
      inner.stream()
          .filter(column -> own.stream().noneMatch(name -> Names.isQualifiedBy(column, name)))
          .forEach(found::add);
    }
    list(expression.children()).forEach(child -> collect(child, found));
  }

  private static List<String> declaredNames(LogicalPlan plan) {
    if (plan instanceof SubqueryAlias alias) {
      return List.of(alias.alias());
    }
    return plan instanceof UnresolvedRelation relation
        ? List.of(relation.multipartIdentifier().last())
        : list(plan.children()).stream().flatMap(child -> declaredNames(child).stream()).toList();
  }
}
