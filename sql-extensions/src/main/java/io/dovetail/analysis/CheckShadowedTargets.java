package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.Scala;
import io.dovetail.plan.WriteTarget;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.classic.SparkSession;

/**
 * Refuses an UPDATE, DELETE or MERGE whose target has the name of a WITH query. Spark has put that
 * query in the target's position, and Delta would change the table beneath it.
 */
public final class CheckShadowedTargets extends Rule<LogicalPlan> {
  private final Tables tables;

  public CheckShadowedTargets(SparkSession spark) {
    this.tables = new Tables(spark);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    Scala.optional(
            plan.find(node ->
                node instanceof UpdateTable
                    || node instanceof DeleteFromTable
                    || node instanceof MergeIntoTable))
        .ifPresent(this::checkTarget);
    return plan;
  }

  private void checkTarget(LogicalPlan statement) {
    for (LogicalPlan node = statement.children().head();
        node instanceof SubqueryAlias alias;
        node = alias.child()) {
      if (isWrittenBefore(alias, statement) && concernsDovetail(statement, alias)) {
        throw WriteErrors.shadowedTarget(alias.alias());
      }
    }
  }

  /** Only a WITH query stands before the statement's keyword. */
  private static boolean isWrittenBefore(LogicalPlan node, LogicalPlan statement) {
    return node.origin()
        .startIndex()
        .exists(start ->
            statement.origin().startIndex().exists(keyword -> (Integer) start < (Integer) keyword));
  }

  private boolean concernsDovetail(LogicalPlan statement, SubqueryAlias query) {
    return (!(statement instanceof MergeIntoTable)
            && statement.expressions().exists(SubqueryExpression::hasSubquery))
        || tables.columnTable(QuotingUtils.quoteIdentifier(query.alias())).isPresent()
        || list(query.collectLeaves()).stream()
            .anyMatch(leaf ->
                tables.target(tables.resolve(leaf)).filter(WriteTarget::isColumnTable).isPresent());
  }
}
