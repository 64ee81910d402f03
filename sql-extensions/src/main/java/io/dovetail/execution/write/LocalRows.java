package io.dovetail.execution.write;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.execution.operator.DeduplicateSortedExec;
import io.dovetail.plan.ClusterAndSort;
import io.dovetail.plan.DeduplicateSorted;
import io.dovetail.table.Settings;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.ResolvedInlineTable;
import org.apache.spark.sql.catalyst.expressions.InterpretedOrdering;
import org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;

/**
 * Works out the changes of a write whose few rows are on the driver already. Planning and
 * scheduling a job for them would take longer than writing them.
 *
 * <p>Of the user's query it evaluates only what Spark's optimizer would, before any other rule. So
 * no function leaves its task, and no unused value can fail.
 */
final class LocalRows {
  private LocalRows() {}

  /**
   * The plan's rows, or empty if it takes a job to get them.
   *
   * @param changes has no operator that multiplies rows
   */
  static Optional<Iterator<InternalRow>> of(SparkSession spark, LogicalPlan changes) {
    int maxRows = Settings.of(spark).driverRows();
    if (maxRows == 0 || changes.exists(node -> needsJob(node, maxRows))) {
      return Optional.empty();
    }
    // A cached DataFrame must give the values that it holds, such as those of now().
    LogicalPlan cached =
        spark.sessionState().executePlan(changes, CommandExecutionMode.SKIP()).withCachedData();
    LogicalPlan finished = spark.sessionState().optimizer().FinishAnalysis().apply(cached);
    // Giving up halfway would call the user's functions twice.
    return finished.exists(node -> !canEvaluate(node))
        ? Optional.empty()
        : Optional.of(
            toUnsafeRows((LocalRelation) finished.transformUp(Scala.rewrite(LocalRows::evaluate))));
  }

  private static boolean needsJob(LogicalPlan node, int maxRows) {
    if (node instanceof LocalRelation rows) {
      return rows.data().lengthCompare(maxRows) > 0;
    }
    if (node instanceof ResolvedInlineTable values) {
      return values.rows().lengthCompare(maxRows) > 0;
    }
    return node.children().isEmpty()
        || (node instanceof ClusterAndSort arrange
            && arrange.partitions() != ClusterAndSort.ANY_PARTITIONS);
  }

  private static boolean canEvaluate(LogicalPlan node) {
    if (node instanceof Project || node instanceof Filter) {
      return !node.expressions().exists(ConvertToLocalRelation::hasUnevaluableExpr);
    }
    return node instanceof LocalRelation
        || node instanceof ClusterAndSort
        || node instanceof DeduplicateSorted
        || Plans.isGathering(node);
  }

  /** A node's rows, once those of its child are known. */
  private static LogicalPlan evaluate(LogicalPlan node) {
    if (node.children().isEmpty()) {
      return node;
    }
    LocalRelation input = (LocalRelation) node.children().head();
    if (node instanceof ClusterAndSort arrange) {
      List<InternalRow> rows = list(input.data());
      rows.sort(new InterpretedOrdering(arrange.order(), input.output()));
      return toLocalRelation(node, rows);
    }
    if (node instanceof DeduplicateSorted one) {
      Iterator<InternalRow> firstRows =
          DeduplicateSortedExec.deduplicateRows(toUnsafeRows(input), one.rule(), node.schema());
      return toLocalRelation(
          node, Lists.newArrayList(Iterators.transform(firstRows, InternalRow::copy)));
    }
    return Plans.isGathering(node) ? input : ConvertToLocalRelation.apply(node);
  }

  private static LocalRelation toLocalRelation(LogicalPlan node, List<InternalRow> rows) {
    return new LocalRelation(
        node.output(), seq(rows), /* isStreaming= */ false, /* stream= */ Scala.none());
  }

  /** Each row is valid until the next is taken. */
  private static Iterator<InternalRow> toUnsafeRows(LocalRelation rows) {
    return Iterators.transform(
        Scala.iterator(rows.data().iterator()), Expressions.fewToUnsafe(rows.schema())::apply);
  }
}
