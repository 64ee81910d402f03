package io.dovetail.analysis;

import io.dovetail.compat.Scala;
import io.dovetail.plan.PendingWrite;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/** Finishes the analysis of each write whose query is resolved. */
public final class ResolveWrites extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.COMMAND())) {
      return plan;
    }
    return plan.resolveOperatorsUp(
        Scala.rewrite(node -> node instanceof PendingWrite pending ? pending.advance() : node));
  }

  /** Whether a session has the extension. Its parser does not tell: another may have wrapped it. */
  public static boolean isInstalledIn(SparkSession spark) {
    return spark
        .sessionState()
        .analyzer()
        .extendedResolutionRules()
        .exists(ResolveWrites.class::isInstance);
  }
}
