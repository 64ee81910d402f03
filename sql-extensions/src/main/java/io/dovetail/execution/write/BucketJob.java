package io.dovetail.execution.write;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.execution.operator.BucketExchangeExec;
import io.dovetail.log.Cancellation;
import io.dovetail.log.TableState;
import io.dovetail.plan.ClusterAndSort;
import io.dovetail.plan.DeduplicateSorted;
import io.dovetail.runtime.SqlTab;
import io.dovetail.shuffle.HeldBlocks;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.Settings;
import io.dovetail.write.ChangeRowLayout;
import io.dovetail.write.ChangeRows;
import io.dovetail.write.ChangeRows.OnKey;
import io.dovetail.write.WriteContext;
import io.dovetail.write.WriteResult;
import io.dovetail.write.WriteTask;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.ResolvedInlineTable;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.exchange.Exchange;

/**
 * The one job that writes a statement's files: a plan of changes, and the task that applies them.
 */
record BucketJob(LogicalPlan changes, WriteTask<InternalRow> task) {
  /** A source of at most this size is quicker to sort in one task than to shuffle. */
  private static final long ONE_TASK_BYTES = 128L << 10;

  WriteResult run(SparkSession spark, TableState state) {
    WriteResult written = writeFiles(spark, state);
    if (task.needsKeyCheck()) {
      new KeyCheck(state.snapshot(), state.table())
          .checkCommit(
              state.files().all().map(state::action).toList(), written.toDataChangeActions(state));
    }
    return written;
  }

  private WriteResult writeFiles(SparkSession spark, TableState state) {
    WriteContext context = WriteContext.of(spark, state);
    boolean linear = isLinear();
    if (linear) {
      changes.setAnalyzed();
      Optional<Iterator<InternalRow>> localRows = LocalRows.of(spark, changes);
      if (localRows.isPresent()) {
        WriteResult written = task.run(context, localRows.get());
        Cancellation.checkCurrent();
        return written;
      }
    }
    try (HeldBlocks held = HeldBlocks.open(Settings.of(spark).memoryShuffleBytes())) {
      Scala.optional(changes.find(ClusterAndSort.class::isInstance))
          .ifPresent(clusterNode -> clusterNode.setTagValue(BucketExchangeExec.HELD, held));
      QueryExecution query = spark.sessionState().executePlan(changes, CommandExecutionMode.SKIP());
      if (QueryEvents.isObserved(changes)) {
        return QueryEvents.runJob(query, () -> task.run(context, query.executedPlan().execute()));
      }
      SparkPlan plan = preparePlan(spark, query, linear);
      return SqlTab.runWithPlan(spark, plan, () -> task.run(context, plan.execute()));
    }
  }

  /** Whether the plan only moves rows along. It is then complete as we built it. */
  private boolean isLinear() {
    return changes.resolved()
        && !changes.exists(node ->
            !keepsSize(node)
                && !(node.children().isEmpty()
                    || node instanceof ClusterAndSort
                    || node instanceof DeduplicateSorted))
        && !changes.containsPattern(TreePattern.PLAN_EXPRESSION());
  }

  /**
   * A plan without Spark's exchanges has nothing for adaptive execution to adapt, which would take
   * much of a small write's time.
   */
  private static SparkPlan preparePlan(SparkSession spark, QueryExecution query, boolean linear) {
    if (query.optimizedPlan().containsPattern(TreePattern.PLAN_EXPRESSION())) {
      return query.executedPlan();
    }
    SparkPlan fixed = QueryExecution.prepareExecutedPlan(spark, query.optimizedPlan());
    return linear || !fixed.exists(Exchange.class::isInstance) ? fixed : query.executedPlan();
  }

  /**
   * Sends rows to their buckets, in the table's order. The fields of the rows stay in place.
   *
   * @param tieBreakers orders rows that are equal in the sort columns
   */
  static LogicalPlan clusterByBucket(
      ColumnTable table, LogicalPlan rows, List<SortOrder> tieBreakers) {
    boolean small = isSmall(rows);
    LogicalPlan gathered = small ? Plans.gather(rows) : rows;
    if (!table.isBucketed()) {
      return gathered;
    }
    List<Attribute> columns = Plans.output(rows);
    List<Attribute> hashed = ColumnTable.pick(columns, table.bucketColumns());
    if (small) {
      return clusterByFileGroup(table, gathered, table.bucketOf(hashed), tieBreakers);
    }
    return new ClusterAndSort(
        rows,
        Scala.<Expression>seq(hashed),
        table.buckets(),
        seq(getSortOrder(table, columns, tieBreakers)));
  }

  /** The job for rows that {@link #clusterByBucket} has arranged. */
  static BucketJob ofRows(
      ColumnTable table,
      LogicalPlan arranged,
      Optional<Integer> deleteFlag,
      OnKey onKey,
      List<Expression> checks) {
    return new BucketJob(
        arranged, new ChangeRows(ChangeRowLayout.ofRows(table, deleteFlag), onKey, checks));
  }

  /** The same for rows that the table has already, which need no check. */
  static BucketJob ofStoredRows(ColumnTable table, LogicalPlan arranged) {
    return ofRows(table, arranged, Optional.empty(), OnKey.IGNORE, List.of());
  }

  static LogicalPlan clusterByFileGroup(
      ColumnTable table, LogicalPlan rows, Expression fileGroup, List<SortOrder> tieBreakers) {
    Alias named = Expressions.named("file_group", fileGroup);
    List<Attribute> clustering = List.of(named.toAttribute());
    List<SortOrder> order = new ArrayList<>(Expressions.ascending(clustering));
    order.addAll(getSortOrder(table, Plans.output(rows), tieBreakers));
    return ClusterAndSort.of(Plans.extend(rows, List.of(named)), clustering, order);
  }

  private static List<SortOrder> getSortOrder(
      ColumnTable table, List<Attribute> columns, List<SortOrder> tieBreakers) {
    List<Attribute> sorted = ColumnTable.pick(columns, table.sortColumns());
    return Stream.concat(Expressions.ascending(sorted).stream(), tieBreakers.stream()).toList();
  }

  /** Whether the plan reads little, and cannot multiply it. */
  private static boolean isSmall(LogicalPlan plan) {
    if (plan instanceof LocalRelation || plan instanceof OneRowRelation || plan instanceof Range) {
      return plan.stats().sizeInBytes().doubleValue() <= ONE_TASK_BYTES;
    }
    if (plan instanceof LogicalRelation files) {
      return files.relation() instanceof HadoopFsRelation source
          && source.location() instanceof InMemoryFileIndex
          && source.sizeInBytes() <= ONE_TASK_BYTES;
    }
    return keepsSize(plan) && plan.children().forall(BucketJob::isSmall);
  }

  private static boolean keepsSize(LogicalPlan plan) {
    return plan instanceof ResolvedInlineTable
        || plan instanceof Project
        || plan instanceof Filter
        || plan instanceof SubqueryAlias
        || plan instanceof View
        || plan instanceof Repartition;
  }
}
