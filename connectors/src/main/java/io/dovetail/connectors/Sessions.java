package io.dovetail.connectors;

import com.google.common.collect.Maps;
import io.dovetail.analysis.ResolveWrites;
import io.dovetail.runtime.SessionCopy;
import io.dovetail.table.WriteOptions;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;

/** The way from a user's DataFrame to a session that can analyse our plans. */
public final class Sessions {
  private Sessions() {}

  /** The session of a DataFrame, which must have the extension. */
  public static SparkSession of(Dataset<?> rows) {
    if (!(rows.sparkSession() instanceof SparkSession spark)) {
      throw ConnectorErrors.remoteSession();
    }
    return checked(spark);
  }

  static SparkSession checked(SparkSession spark) {
    if (!ResolveWrites.isInstalledIn(spark)) {
      throw ConnectorErrors.extensionMissing();
    }
    return spark;
  }

  /** Analyses a plan, and runs it if it is a command. */
  public static Dataset<Row> run(SparkSession spark, LogicalPlan plan) {
    return org.apache.spark.sql.classic.Dataset.ofRows(spark, plan);
  }

  /**
   * Runs the work in a session whose file systems get the {@code fs.*} and {@code dfs.*} options.
   */
  static void runWithFileSystemOptions(
      SparkSession spark, Map<String, String> options, Consumer<SparkSession> work) {
    SessionCopy.withSettings(
        spark,
        Maps.filterKeys(options, WriteOptions::isFileSystemOption),
        session -> {
          work.accept(session);
          return session;
        });
  }
}
