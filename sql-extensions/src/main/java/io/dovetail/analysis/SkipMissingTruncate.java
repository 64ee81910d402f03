package io.dovetail.analysis;

import io.dovetail.plan.Markers;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.NoopCommand;
import org.apache.spark.sql.catalyst.rules.Rule;

/** Makes {@code TRUNCATE TABLE IF EXISTS} do nothing when resolution has found no such table. */
public final class SkipMissingTruncate extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.getTagValue(Markers.IF_EXISTS).isDefined()
        && plan.children().exists(UnresolvedTable.class::isInstance)) {
      UnresolvedTable table = (UnresolvedTable) plan.children().head();
      return new NoopCommand("TRUNCATE TABLE", table.multipartIdentifier());
    }
    return plan;
  }
}
