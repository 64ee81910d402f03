package io.dovetail.execution.write;

import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.runtime.OtherExtensions;
import java.util.Arrays;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.ObservationManager;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;

/** Gives query listeners and observations the events that Spark's and Delta's writes give them. */
public final class QueryEvents {
  /** The name under which Delta reports the job that writes a statement's rows. */
  private static final String JOB_NAME = "deltaTransactionalWrite";

  private QueryEvents() {}

  /** Whether the plan comes from {@code Dataset.observe}. */
  public static boolean isObserved(LogicalPlan plan) {
    return !Plans.findAll(plan, CollectMetrics.class).isEmpty();
  }

  /** Runs the query's executed plan, and reports its observed metrics. */
  public static <T> T runJob(QueryExecution query, Supplier<T> job) {
    return SQLExecution.withNewExecutionId(query, Scala.some(JOB_NAME), job::get);
  }

  /**
   * Runs a write. Other extensions' rules see it beforehand as Spark's own statement, and may
   * refuse it, and query listeners hear of that statement afterwards.
   */
  public static <T> T runStatement(
      SparkSession spark, LogicalPlan query, Supplier<LogicalPlan> standard, Supplier<T> write) {
    OtherExtensions.checkPlan(spark, standard);
    if (!hasListeners(spark) && !isObserved(query)) {
      return write.get();
    }
    SparkContext context = spark.sparkContext();
    String outerId = context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    LogicalPlan statement = standard.get();
    return SQLExecution.withNewExecutionId(
        spark.sessionState().executePlan(statement, CommandExecutionMode.SKIP()),
        Scala.some(getActionName(statement)),
        () -> {
          // The jobs and metrics stay with the operator that the SQL tab shows.
          context.setLocalProperty(SQLExecution.EXECUTION_ID_KEY(), outerId);
          return write.get();
        });
  }

  /** Spark's own listener for observations stays registered once it has been needed. */
  private static boolean hasListeners(SparkSession spark) {
    return Arrays.stream(spark.listenerManager().listListeners())
        .anyMatch(listener ->
            !listener.getClass().getName().startsWith(ObservationManager.class.getName()));
  }

  private static String getActionName(LogicalPlan statement) {
    return switch (statement.nodeName()) {
      case "AppendData" -> "append";
      case "OverwriteByExpression" -> "overwrite";
      case "CreateTableAsSelect" -> "create";
      case "ReplaceTableAsSelect" -> "replace";
      default -> "command";
    };
  }
}
