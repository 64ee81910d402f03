package io.dovetail.fuzz;

import io.dovetail.execution.join.JoinSettings;
import io.dovetail.table.Settings;
import java.util.Map;
import java.util.TreeMap;

/** Generates session settings under which tables of a few hundred rows get every kind of plan. */
final class SettingsGenerator {
  private static final String BLOOM_FILTER = "spark.sql.optimizer.runtime.bloomFilter.";

  private SettingsGenerator() {}

  /** Every result has the same keys, so it replaces the previous one completely. */
  static Map<String, String> generateSettings(Choices choices) {
    Map<String, String> settings = new TreeMap<>();
    settings.put("spark.sql.adaptive.enabled", choices.pickOne("true", "true", "false"));
    settings.put(
        "spark.sql.autoBroadcastJoinThreshold",
        choices.pickOne("-1", "-1", "-1", "4k", "10m", "10m"));
    settings.put(
        "spark.sql.adaptive.autoBroadcastJoinThreshold", choices.pickOne("-1", "1k", "10m"));
    settings.put(
        "spark.sql.adaptive.coalescePartitions.enabled", choices.pickOne("true", "true", "false"));
    settings.put("spark.sql.shuffle.partitions", choices.pickOne("1", "2", "3"));
    settings.put(
        BLOOM_FILTER + "applicationSideScanSizeThreshold",
        choices.pickOne("0", "10g", "10g", "10g"));
    settings.put(BLOOM_FILTER + "maxNumBits", "4096");
    // Compiling generated code takes most of a small query's time.
    settings.put(
        "spark.sql.codegen.factoryMode",
        choices.pickOne("FALLBACK", "NO_CODEGEN", "NO_CODEGEN", "NO_CODEGEN"));
    settings.put(Settings.COLUMN_SCAN, String.valueOf(choices.nextChance(95)));

    settings.put(Settings.COLUMN_REWRITE_SHARE, choices.pickOne("0", "0.1", "1"));
    settings.put(Settings.MEMORY_SHUFFLE_SIZE, choices.pickOne("0", "1k", "64m"));
    settings.put(Settings.DRIVER_ROWS, choices.pickOne("0", "100"));
    settings.put(Settings.KEY_LOOKUP, String.valueOf(choices.nextChance(90)));
    settings.put(
        JoinSettings.COLOCATED_MAX_BROADCAST_ROWS, choices.pickOne("0", "100000", "100000"));
    settings.put(JoinSettings.ARRAY_MIN_TABLE_ROWS, choices.pickOne("0", "0", "0", "100000"));
    settings.put(JoinSettings.ARRAY_MIN_ROWS_PER_INDEX, "1");
    settings.put(JoinSettings.PREFETCH_THRESHOLD, choices.pickOne("0", "0", "0", "1m"));
    // Inflated estimates make an input turn out smaller at run time than the planner expected.
    int sizeFactor = choices.nextChance(30) ? 500 : 1;
    settings.put("spark.sql.sources.fileCompressionFactor", String.valueOf(sizeFactor));
    settings.put(JoinSettings.KEY_RANGE_SIZE, choices.pickOne(16 * sizeFactor + "k", "32m"));
    return settings;
  }
}
