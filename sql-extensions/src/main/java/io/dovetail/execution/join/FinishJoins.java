package io.dovetail.execution.join;

import io.dovetail.compat.ColumnarNode;
import io.dovetail.compat.Scala;
import io.dovetail.execution.operator.DeduplicateSortedExec;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

/**
 * The last changes to joins. A columnar rule is the one hook that runs after exchanges are placed
 * and before code is generated, with or without adaptive execution.
 */
public final class FinishJoins extends ColumnarRule {
  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return plan.transformUp(Scala.rewrite(FinishJoins::finish));
      }
    };
  }

  private static SparkPlan finish(SparkPlan node) {
    if (node instanceof AlignedJoinExec join && join.matches() == AlignedJoinExec.Matches.ON_HEAP) {
      return join.sparkJoin();
    }
    if (node instanceof BroadcastHashJoinExec join) {
      JoinSettings settings = JoinSettings.of(join.session());
      return ArrayJoins.insteadOf(join, settings)
          .orElseGet(() -> FetchMatchesExec.beneath(join, settings));
    }
    if (node instanceof UnionExec union) {
      return preservePartitioning(union);
    }
    return node instanceof DeduplicateSortedExec check
        ? ArrayJoins.withoutNeedlessCheck(check)
        : node;
  }

  /**
   * A union of inputs with equal partitioning reports that partitioning, but preserves it only for
   * rows: for batches it concatenates the partitions. Such a union therefore gets rows from us.
   */
  private static SparkPlan preservePartitioning(UnionExec union) {
    if (!union.supportsColumnar() || union.outputPartitioning() instanceof UnknownPartitioning) {
      return union;
    }
    return union.mapChildren(
        child -> child instanceof ColumnarNode ? new ColumnarToRowExec(child) : child);
  }
}
