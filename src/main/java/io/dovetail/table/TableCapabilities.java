package io.dovetail.table;

import io.dovetail.compat.Scala;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.SnapshotDescriptor;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.actions.Protocol;

/**
 * The one decision between Dovetail's scan and writer and Delta's. A table feature, property or
 * setting that is unknown means Delta's.
 */
public final class TableCapabilities {
  private static final String PARQUET_PREFIX = "parquet.";

  private TableCapabilities() {}

  /** Why Delta has to run the operation in this session, if it has to. */
  public static Optional<String> getUnsupportedReason(
      SparkSession spark, Protocol protocol, Metadata metadata, TableOperation operation) {
    return FeatureGate.getUnsupportedReason(protocol, metadata)
        .or(() -> getUnsupportedSetting(spark, metadata, operation));
  }

  public static Optional<String> getUnsupportedReason(
      SparkSession spark, SnapshotDescriptor snapshot, TableOperation operation) {
    return getUnsupportedReason(spark, snapshot.protocol(), snapshot.metadata(), operation);
  }

  public static boolean supportsOperation(
      SparkSession spark, SnapshotDescriptor snapshot, TableOperation operation) {
    return getUnsupportedReason(spark, snapshot, operation).isEmpty();
  }

  /** Whether the table's features leave the decision to its properties and the session. */
  public static boolean supportsFeatures(SnapshotDescriptor snapshot) {
    return FeatureGate.getUnsupportedReason(snapshot.protocol(), snapshot.metadata()).isEmpty();
  }

  private static Optional<String> getUnsupportedSetting(
      SparkSession spark, Metadata metadata, TableOperation operation) {
    Map<String, String> settings = new HashMap<>();
    spark
        .sparkContext()
        .hadoopConfiguration()
        .getPropsWithPrefix(PARQUET_PREFIX)
        .forEach((name, value) -> settings.put(PARQUET_PREFIX + name, value));
    Map<String, String> session = spark.sessionState().conf().settings();
    synchronized (session) {
      settings.putAll(session);
    }
    return SettingRegistry.TABLE_PROPERTIES
        .getUnsupportedReason(Scala.map(metadata.configuration()), operation)
        .or(() -> SettingRegistry.SESSION_SETTINGS.getUnsupportedReason(settings, operation));
  }
}
