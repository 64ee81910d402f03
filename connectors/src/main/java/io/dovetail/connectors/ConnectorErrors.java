package io.dovetail.connectors;

import io.dovetail.plan.JoinKind;
import io.dovetail.table.DovetailAnalysisException;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;

/** The mistakes in a call of the API, or in the options of a reader or writer. */
public final class ConnectorErrors {
  private ConnectorErrors() {}

  public static RuntimeException keyCounts(JoinKind kind, int left, int right) {
    return raise(
        "JOIN_KEYS",
        "Cannot call %s with %d left keys and %d right keys. Give each side the same number, at least one."
            .formatted(kind, left, right));
  }

  static RuntimeException extensionMissing() {
    return raise(
        "EXTENSION_MISSING",
        "Cannot use Dovetail in a session without its extension. Start Spark with"
            + " --conf spark.sql.extensions=io.dovetail.DovetailExtensions.");
  }

  static RuntimeException remoteSession() {
    return raise(
        "REMOTE_SESSION",
        "Cannot build this statement in a Spark Connect client. Write it in SQL.");
  }

  static RuntimeException noTarget() {
    return raise(
        "NO_TARGET",
        "Cannot tell which table to write to. Give either the option tableName or a path.");
  }

  static RuntimeException noPath() {
    return raise("NO_TARGET", "Cannot save without a path. Call save(path) or saveAsTable(name).");
  }

  static RuntimeException completeMode() {
    return raise(
        "UNSUPPORTED_WRITE",
        "Cannot stream to a column table in complete mode. Use outputMode(\"update\"), which puts"
            + " the rows that changed.");
  }

  private static RuntimeException raise(String condition, String message) {
    return DovetailAnalysisException.raise(condition, message, CurrentOrigin.get());
  }
}
