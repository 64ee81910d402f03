package io.dovetail.table;

import com.google.common.collect.ImmutableSortedMap;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.DeltaTableUtils;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.internal.SQLConf;

/** Turns the options of one write into the session settings that have the same effect. */
public final class WriteOptions {
  private static final Map<String, String> SETTINGS =
      ImmutableSortedMap.<String, String>orderedBy(String.CASE_INSENSITIVE_ORDER)
          .put(DeltaOptions.MAX_RECORDS_PER_FILE(), SQLConf.MAX_RECORDS_PER_FILE().key())
          .put(DeltaOptions.COMPRESSION(), Settings.COMPRESSION)
          .put(DeltaOptions.USER_METADATA_OPTION(), DeltaSQLConf.DELTA_USER_METADATA().key())
          .buildOrThrow();

  private WriteOptions() {}

  /** Whether Delta passes the option to Hadoop's file systems. */
  public static boolean isFileSystemOption(String option) {
    return DeltaTableUtils.validDeltaTableHadoopPrefixes().exists(option::startsWith);
  }

  public static Map<String, String> toSettings(Map<String, String> options) {
    Map<String, String> settings = new HashMap<>();
    options.forEach((option, value) -> {
      String setting = isFileSystemOption(option) ? option : SETTINGS.get(option);
      if (setting != null) {
        settings.put(setting, value);
      }
    });
    return settings;
  }
}
