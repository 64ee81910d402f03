package io.dovetail.connectors;

import static java.util.Objects.requireNonNull;

import io.dovetail.plan.Markers;
import io.dovetail.plan.OrderedSink;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Writes each micro-batch as one PUT. The commit records the query's id and the batch's, so a batch
 * that Spark replays after a failure has no effect.
 */
final class ColumnSink implements Sink, OrderedSink {
  private final CaseInsensitiveStringMap options;

  ColumnSink(CaseInsensitiveStringMap options) {
    this.options = options;
  }

  @Override
  public void addBatch(long batchId, Dataset<Row> batch) {
    SparkSession spark = Sessions.of(batch);
    LogicalPlan rows = OrderedEvents.createPlan((org.apache.spark.sql.classic.Dataset<Row>) batch);
    String queryId = spark.sparkContext().getLocalProperty(StreamExecution.QUERY_ID_KEY());
    Sessions.runWithFileSystemOptions(
        spark,
        options.asCaseSensitiveMap(),
        session -> {
          Target target = Target.of(session, options);
          options.asCaseSensitiveMap().forEach(target::option);
          target
              .option(Markers.PUT, "true")
              .option(Markers.EVENTS, "true")
              .option(DeltaOptions.TXN_APP_ID(), requireNonNull(queryId))
              .option(DeltaOptions.TXN_VERSION(), Long.toString(batchId))
              .byName(Sessions.run(session, rows));
        });
  }

  @Override
  public String toString() {
    return "ColumnSink[" + options.getOrDefault("tableName", options.get("path")) + "]";
  }
}
