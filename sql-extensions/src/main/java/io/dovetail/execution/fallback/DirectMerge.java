package io.dovetail.execution.fallback;

import static io.dovetail.compat.Scala.list;
import static java.util.Objects.requireNonNull;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.plan.TargetRows;
import io.dovetail.table.KeyType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSubquery;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SubExprUtils;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;

/**
 * An UPDATE or DELETE that reads its target and one other relation, as the MERGE that a user would
 * write for it.
 *
 * @param on reads the columns of the source and of the target
 * @param values those of the query, in terms of the same columns
 */
record DirectMerge(LogicalPlan source, Expression on, List<Expression> values) {
  /** Another relation, and what ties it to the target. */
  private record Source(LogicalPlan rows, Expression on) {}

  /** Empty if the query has any other shape. */
  static Optional<DirectMerge> of(LogicalPlan query) {
    Parts parts = new Parts();
    if (!parts.addAll(query)) {
      return Optional.empty();
    }
    List<Expression> values = Plans.output(query).stream().map(parts::inline).toList();
    List<Expression> rest =
        parts.conditions.stream().filter(each -> !isSimpleExpression(each)).toList();
    parts.conditions.removeAll(rest);
    if (parts.others.size() + rest.size() != 1) {
      return Optional.empty();
    }
    Optional<Source> source =
        rest.isEmpty()
            ? Optional.of(new Source(parts.others.get(0), Expressions.TRUE))
            : ofSubquery(rest.get(0));
    return source.map(found -> of(found, parts.conditions, values));
  }

  /** A condition on the source alone filters it, so that Delta has less to keep and to join. */
  private static DirectMerge of(
      Source source, List<Expression> conditions, List<Expression> values) {
    List<Expression> ofSource = new ArrayList<>();
    List<Expression> ofBoth = new ArrayList<>(List.of(source.on()));
    conditions.forEach(each ->
        (each.references().subsetOf(source.rows().outputSet()) ? ofSource : ofBoth).add(each));
    return new DirectMerge(
        new Filter(Expressions.allOf(ofSource), source.rows()), Expressions.allOf(ofBoth), values);
  }

  /** Delta allows no more than this in a MERGE's condition. */
  private static boolean isSimpleExpression(Expression expression) {
    return expression.deterministic() && !SubqueryExpression.hasSubquery(expression);
  }

  /** What the projections, filters and inner joins above the target are made of. */
  private static final class Parts {
    private final List<LogicalPlan> others = new ArrayList<>();
    private final List<Expression> conditions = new ArrayList<>();
    private final List<Attribute> names = new ArrayList<>();
    private final List<Expression> definitions = new ArrayList<>();

    /** False if the plan has anything else above the target. */
    boolean addAll(LogicalPlan plan) {
      if (plan instanceof TargetRows) {
        return true;
      }
      if (!plan.exists(TargetRows.class::isInstance)) {
        others.add(plan);
        return true;
      }
      if (!plan.children().forall(this::addAll)) {
        return false;
      }
      if (plan instanceof Project project) {
        for (NamedExpression column : list(project.projectList())) {
          if (column instanceof Alias alias) {
            definitions.add(inline(alias.child()));
            names.add(alias.toAttribute());
          }
        }
        return project.expressions().forall(DirectMerge::isSimpleExpression);
      }
      if (plan instanceof Filter
          || (plan instanceof Join join && join.joinType() instanceof InnerLike)) {
        list(plan.expressions())
            .forEach(each -> conditions.addAll(Expressions.conjuncts(inline(each))));
        // A subquery's own plan would keep the names that inlining takes away.
        return names.isEmpty() || plan.expressions().forall(DirectMerge::isSimpleExpression);
      }
      return plan instanceof SubqueryAlias;
    }

    Expression inline(Expression expression) {
      return Expressions.replace(expression, names, definitions);
    }
  }

  private static Optional<Source> ofSubquery(Expression condition) {
    if (condition instanceof InSubquery in
        && !in.query().isCorrelated()
        && in.values().forall(DirectMerge::isSimpleExpression)) {
      List<Alias> listed =
          Plans.output(in.query().plan()).stream()
              .map(column -> Expressions.named("listed", column))
              .toList();
      LogicalPlan values = Plans.project(listed, in.query().plan());
      return deduplicateSource(
          values, Expressions.pairwise(list(in.values()), Plans.output(values), EqualTo::new));
    }
    if (condition instanceof Exists exists
        && exists.plan() instanceof Project select
        && select.child() instanceof Filter where
        && isSimpleExpression(where.condition())
        && !SubExprUtils.hasOuterReferences(where.child())
        && Plans.findAll(where.child(), LogicalPlan.class).stream()
            .allMatch(node -> node.expressions().forall(DirectMerge::isSimpleExpression))) {
      Map<Boolean, List<Expression>> parts =
          Expressions.conjuncts(where.condition()).stream()
              .collect(Collectors.partitioningBy(SubExprUtils::containsOuter));
      Expression correlation = Expressions.allOf(requireNonNull(parts.get(true)));
      LogicalPlan rows =
          new Filter(Expressions.allOf(requireNonNull(parts.get(false))), where.child());
      return deduplicateSource(
          Plans.project(list(correlation.references()), rows),
          SubExprUtils.stripOuterReference(correlation));
    }
    return Optional.empty();
  }

  /** A subquery often has a value several times, and MERGE takes each for another match. */
  private static Optional<Source> deduplicateSource(LogicalPlan rows, Expression on) {
    boolean exact = rows.output().forall(column -> KeyType.of(column.dataType()).isPresent());
    return rows.output().isEmpty()
        ? Optional.empty()
        : Optional.of(new Source(exact ? new Distinct(rows) : rows, on));
  }
}
