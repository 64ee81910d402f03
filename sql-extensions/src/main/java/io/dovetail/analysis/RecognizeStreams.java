package io.dovetail.analysis;

import static java.util.Objects.requireNonNull;

import io.dovetail.compat.Scala;
import io.dovetail.shim.ExecutionShims;
import io.dovetail.shim.PlanShims;
import io.dovetail.table.SettingRegistry;
import io.dovetail.table.TableCapabilities;
import io.dovetail.table.TableOperation;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.sources.DeltaSink;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.apache.spark.sql.streaming.OutputMode;

/**
 * Takes over a stream that appends to a column table in Delta's format, as {@code toTable} does.
 * Each micro-batch becomes an INSERT, and so keeps the layout.
 */
public final class RecognizeStreams extends Rule<LogicalPlan> {
  private final SparkSession spark;

  public RecognizeStreams(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof WriteToStream stream && stream.sink() instanceof DeltaSink delta)
        || !onlyAppends(delta)) {
      return plan;
    }
    Appends appends = new Appends(delta);
    Snapshot snapshot = appends.table(spark).initialSnapshot();
    return !TableCapabilities.supportsOperation(spark, snapshot, TableOperation.WRITE)
        ? plan
        : PlanShims.replaceSink(stream, appends);
  }

  private static boolean onlyAppends(DeltaSink sink) {
    return sink.outputMode().equals(OutputMode.Append())
        && sink.partitionColumns().isEmpty()
        && SettingRegistry.OPTIONS
            .getUnsupportedReason(Scala.map(sink.options().options()), TableOperation.WRITE)
            .isEmpty();
  }

  /** It records each batch under the query's id, as Delta's sink does, so either can go on. */
  private record Appends(DeltaSink delta) implements Sink {
    DeltaTableV2 table(SparkSession session) {
      return new DeltaTableV2(
          session,
          delta.path(),
          delta.catalogTable(),
          /* tableIdentifier= */ Scala.none(),
          /* timeTravelOpt= */ Scala.none(),
          Scala.map(new HashMap<>(Scala.map(delta.options().options()))));
    }

    @Override
    public void addBatch(long batchId, Dataset<Row> batch) {
      SparkSession session = (SparkSession) batch.sparkSession();
      String queryId = session.sparkContext().getLocalProperty(StreamExecution.QUERY_ID_KEY());
      Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      options.putAll(Scala.map(delta.options().options().originalMap()));
      options.put(DeltaOptions.TXN_APP_ID(), requireNonNull(queryId));
      options.put(DeltaOptions.TXN_VERSION(), Long.toString(batchId));
      org.apache.spark.sql.classic.Dataset.ofRows(
          session,
          PlanShims.createAppend(
              DataSourceV2Relation.create(table(session), Scala.none(), Scala.none()),
              ExecutionShims.createBatchLeaf((org.apache.spark.sql.classic.Dataset<Row>) batch),
              options));
    }

    @Override
    public String toString() {
      return delta.toString();
    }
  }
}
