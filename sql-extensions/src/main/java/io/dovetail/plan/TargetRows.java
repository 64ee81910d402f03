package io.dovetail.plan;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LateralJoin;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/** Marks the relation whose rows an UPDATE or DELETE changes, among those that it reads. */
public final class TargetRows extends PassThrough {
  public TargetRows(LogicalPlan child) {
    super(child);
  }

  @Override
  public List<Object> args() {
    return List.of(child());
  }

  /** The mark in a query. Subqueries never hold it. */
  public static TargetRows in(LogicalPlan query) {
    return (TargetRows) query.find(TargetRows.class::isInstance).get();
  }

  /** The table's columns as the query reads them. */
  public List<Attribute> columns() {
    return Plans.output(child()).stream()
        .filter(column -> !MetadataAttribute.isValid(column.metadata()))
        .toList();
  }

  /**
   * Replaces the mark with a relation, and carries some of that relation's columns up to the end of
   * the query's output.
   */
  public static LogicalPlan replace(
      LogicalPlan query, LogicalPlan relation, List<Attribute> carried) {
    return carry(query, TargetRows.class::isInstance, relation, carried);
  }

  /** Does the same for the one node that a test picks out. */
  public static LogicalPlan carry(
      LogicalPlan plan,
      Predicate<LogicalPlan> replaced,
      LogicalPlan relation,
      List<Attribute> carried) {
    if (replaced.test(plan)) {
      return relation;
    }
    if (!plan.exists(replaced::test)) {
      return plan;
    }
    LogicalPlan rebuilt =
        plan.withNewChildren(
            seq(
                list(plan.children()).stream()
                    .map(child -> carry(child, replaced, relation, carried))
                    .toList()));
    if (!(rebuilt instanceof Project project)) {
      return rebuilt;
    }
    List<NamedExpression> columns = list(project.projectList());
    carried.stream().filter(column -> !project.outputSet().contains(column)).forEach(columns::add);
    Project wider = Plans.project(columns, project.child());
    wider.copyTagsFrom(project);
    return wider;
  }

  /** Whether a query can give a target row several times, or give rows without one. */
  public static boolean mayRepeatIn(LogicalPlan query) {
    boolean combines =
        query instanceof Join || query instanceof LateralJoin || query instanceof Generate;
    return query.exists(TargetRows.class::isInstance)
        && (combines || query.children().exists(TargetRows::mayRepeatIn));
  }

  /** The WHERE condition of an UPDATE or DELETE, if it has one. */
  public static Optional<Expression> findCondition(LogicalPlan query) {
    if (query instanceof Filter filter) {
      return Optional.of(filter.condition())
          .filter(condition -> !condition.equals(Expressions.TRUE));
    }
    return query instanceof Project project ? findCondition(project.child()) : Optional.empty();
  }
}
