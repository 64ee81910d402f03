package io.dovetail.connectors;

import io.dovetail.api.Dovetail;
import io.dovetail.table.DataErrors;
import io.dovetail.table.TableErrors;
import java.io.IOException;
import java.time.Duration;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.RelationProvider;
import scala.collection.immutable.Map;

/**
 * A data source that throws the error in its option {@code condition}. It lets any SQL client raise
 * the errors that need the Java API, a stream, a fault or another configuration of Spark.
 */
public final class ErrorSource implements RelationProvider {
  @Override
  public BaseRelation createRelation(SQLContext context, Map<String, String> options) {
    String condition = options.apply("condition");
    Dataset<Long> rows = context.sparkSession().range(1);
    switch (condition) {
      case "JOIN_KEYS" -> Dovetail.ej(rows, rows);
      case "NO_TARGET" -> rows.write().format("column").save();
      default -> throw createError(condition);
    }
    throw new IllegalStateException("The call did not raise " + condition);
  }

  private static RuntimeException createError(String condition) {
    Duration timeout = Duration.ofSeconds(3);
    IOException cause = new IOException("injected failure");
    return switch (condition) {
      case "UNKNOWN_EVENT" -> DataErrors.unknownEvent("t", "(_eventType = 7)");
      case "DEFINITION_CHANGED" -> DataErrors.definitionChanged("t");
      case "TABLE_DROPPED" -> DataErrors.dropped("t");
      case "TOO_MANY_CONFLICTS" -> DataErrors.tooManyConflicts("t", timeout, cause);
      case "LOCK_TIMEOUT" -> DataErrors.lockTimeout("t", timeout);
      case "UNSAFE_LOG_STORE" -> DataErrors.unsafeLogStore("t", "s3a", "the probe failed");
      case "CANCELLED" -> DataErrors.cancelled("t", "the job group nightly");
      case "UNKNOWN_OUTCOME" -> DataErrors.unknownOutcome("t", cause);
      case "EXTENSION_MISSING" -> ConnectorErrors.extensionMissing();
      case "MISSING_DELTA_CATALOG" -> TableErrors.missingCatalog();
      case "REMOTE_SESSION" -> ConnectorErrors.remoteSession();
      case "NEWER_TABLE_FORMAT" -> TableErrors.newerFormat("t", "99");
      default -> new IllegalArgumentException("No factory method for condition " + condition);
    };
  }
}
