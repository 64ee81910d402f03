package io.dovetail.runtime;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** Spark's SQL metrics. */
public final class Metrics {
  private Metrics() {}

  /** Shows values that were set on the driver in the SQL tab. */
  public static void publish(SparkPlan operator, Collection<SQLMetric> metrics) {
    SparkContext context = operator.sparkContext();
    SQLMetrics.postDriverMetricUpdates(
        context, context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()), seq(metrics));
  }

  /** The form in which Delta takes the metrics for DESCRIBE HISTORY. */
  public static scala.collection.immutable.Map<String, SQLMetric> of(Map<String, Long> values) {
    Map<String, SQLMetric> metrics = new HashMap<>();
    values.forEach((name, value) -> {
      SQLMetric metric = new SQLMetric("sum", 0);
      metric.set(value.longValue());
      metrics.put(name, metric);
    });
    return Scala.map(metrics);
  }
}
