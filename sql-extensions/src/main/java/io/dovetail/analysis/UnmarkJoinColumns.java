package io.dovetail.analysis;

import io.dovetail.compat.Scala;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Takes the marks of a hidden column off the references to it once names are resolved, so that they
 * reach no result schema, view or table.
 */
public final class UnmarkJoinColumns extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.exists(node -> node.getTagValue(Project.hiddenOutputTag()).isDefined())) {
      return plan;
    }
    return plan.resolveExpressions(
        Scala.rewrite(
            value -> value instanceof Attribute column ? JoinColumns.unmarked(column) : value));
  }
}
