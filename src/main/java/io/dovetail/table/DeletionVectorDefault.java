package io.dovetail.table;

import io.dovetail.compat.Scala;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.delta.DeltaConfig;
import org.apache.spark.sql.delta.DeltaConfigs;
import org.apache.spark.sql.internal.SQLConf;

/** Turns deletion vectors on for a new or adopted column table. */
public final class DeletionVectorDefault {
  /** Delta refuses deletion vectors beside these. */
  private static final List<DeltaConfig<?>> INCOMPATIBLE =
      List.of(
          DeltaConfigs.ICEBERG_COMPAT_V1_ENABLED(),
          DeltaConfigs.ICEBERG_COMPAT_V2_ENABLED(),
          DeltaConfigs.SYMLINK_FORMAT_MANIFEST_ENABLED());

  private DeletionVectorDefault() {}

  /**
   * Adds the property, unless the statement sets it or the table cannot have it.
   *
   * @param inherited the table's present properties, or the session's defaults for a new table
   */
  public static void addTo(Map<String, String> properties, Map<String, String> inherited) {
    Map<String, String> effective = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    effective.putAll(inherited);
    effective.putAll(properties);
    String key = DeltaConfigs.ENABLE_DELETION_VECTORS_CREATION().key();
    if (properties.keySet().stream().noneMatch(key::equalsIgnoreCase)
        && INCOMPATIBLE.stream()
            .noneMatch(config -> Boolean.parseBoolean(effective.get(config.key())))) {
      properties.put(key, "true");
    }
  }

  public static void addToNewTable(Map<String, String> properties, SQLConf conf) {
    addTo(
        properties,
        Scala.map(
            DeltaConfigs.mergeGlobalConfigs(
                conf,
                Scala.map(Map.<String, String>of()),
                /* ignoreProtocolConfsOpt= */ Scala.none())));
  }
}
