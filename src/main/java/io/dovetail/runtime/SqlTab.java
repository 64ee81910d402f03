package io.dovetail.runtime;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkPlanInfo;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.ui.SparkListenerSQLAdaptiveExecutionUpdate;
import org.apache.spark.util.Utils;

/**
 * Shows the plans that a command runs beneath that command in Spark's SQL tab. The statement then
 * stays one query there, with the metrics of all its operators.
 */
public final class SqlTab {
  private static final TreeNodeTag<List<Step>> STEPS = new TreeNodeTag<>("dovetail_steps");

  private SqlTab() {}

  /** A plan and what it is for. */
  private record Step(String name, SparkPlan plan) {
    SparkPlanInfo info() {
      return new SparkPlanInfo(
          name,
          name,
          seq(SparkPlanInfo.fromSparkPlan(plan)),
          Scala.map(Map.<String, String>of()),
          seq());
    }
  }

  /** Runs the work, which executes the plan. */
  public static <T> T runWithPlan(SparkSession spark, SparkPlan plan, Supplier<T> work) {
    SparkContext context = spark.sparkContext();
    String id = context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    QueryExecution query = id == null ? null : SQLExecution.getQueryExecution(Long.parseLong(id));
    if (id == null || query == null || (context.ui().isEmpty() && !context.isEventLogEnabled())) {
      return work.get();
    }
    SparkPlan command = query.executedPlan();
    List<Step> steps =
        new ArrayList<>(Scala.optional(command.getTagValue(STEPS)).orElse(List.of()));
    steps.add(new Step(Jobs.getCurrentDescription().orElse("Write rows"), plan));

    command.setTagValue(STEPS, steps);
    // Spark collects only those metrics that it knows of when a job starts.
    post(context, Long.parseLong(id), command, steps);
    try {
      return work.get();
    } finally {
      if (plan instanceof AdaptiveSparkPlanExec) {
        post(context, Long.parseLong(id), command, steps);
      }
    }
  }

  private static void post(SparkContext context, long id, SparkPlan command, List<Step> steps) {
    SparkPlanInfo alone = SparkPlanInfo.fromSparkPlan(command);
    List<SparkPlanInfo> children = list(alone.children());
    StringBuilder text = new StringBuilder(alone.simpleString());
    for (Step step : steps) {
      children.add(step.info());
      text.append("\n\n== ").append(step.name()).append(" ==\n").append(step.plan().treeString());
    }
    String redacted = Utils.redact(command.conf().stringRedactionPattern(), text.toString());
    SparkPlanInfo whole =
        new SparkPlanInfo(
            alone.nodeName(),
            alone.simpleString(),
            seq(children),
            alone.metadata(),
            alone.metrics());
    context.listenerBus().post(new SparkListenerSQLAdaptiveExecutionUpdate(id, redacted, whole));
  }
}
