package io.dovetail.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.compat.Scala;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.parquet.crypto.EncryptionPropertiesFactory;
import org.apache.parquet.crypto.keytools.KeyToolkit;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.sql.delta.DeltaConfig;
import org.apache.spark.sql.delta.DeltaConfigs$;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SQLConf$;
import org.apache.spark.sql.internal.StaticSQLConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import scala.Option;

/** A new version of Delta, Spark or Parquet fails here until its new entries are classified. */
class SettingRegistryTest {
  private static List<ConfigEntry<?>> listSessionSettings() {
    // Delta and Spark register their settings when these objects are initialized.
    assertThat(StaticSQLConf.WAREHOUSE_PATH()).isNotNull();
    assertThat(DeltaSQLConf.DELTA_COLLECT_STATS()).isNotNull();
    return SQLConf$.MODULE$.getConfigEntries().stream()
        .filter(entry -> SettingRegistry.SESSION_SETTINGS.coversKey(entry.key()))
        .toList();
  }

  @Test
  void classifiesEverySessionSetting() {
    assertThat(listSessionSettings())
        .extracting(ConfigEntry::key)
        .hasSizeGreaterThan(400)
        .allMatch(SettingRegistry.SESSION_SETTINGS::isClassified);
  }

  @Test
  void classifiesEveryParquetSetting() throws IllegalAccessException {
    List<String> keys = new ArrayList<>();
    for (Class<?> owner :
        List.of(
            ParquetOutputFormat.class,
            ParquetInputFormat.class,
            EncryptionPropertiesFactory.class,
            KeyToolkit.class)) {
      for (Field field : owner.getFields()) {
        if (field.get(null) instanceof String key && key.startsWith("parquet.")) {
          keys.add(key);
        }
      }
    }
    assertThat(keys)
        .hasSizeGreaterThan(40)
        .allMatch(SettingRegistry.SESSION_SETTINGS::isClassified);
  }

  @Test
  void classifiesEveryTableProperty() {
    assertThat(DeltaConfigs$.MODULE$.entries().values())
        .extracting(DeltaConfig::key)
        .hasSizeGreaterThan(40)
        .allMatch(SettingRegistry.TABLE_PROPERTIES::isClassified);
  }

  @Test
  void classifiesEveryOption() {
    assertThat(Scala.<String>list(DeltaOptions.validOptionKeys()))
        .hasSizeGreaterThan(30)
        .allMatch(SettingRegistry.OPTIONS::isClassified);
    assertThat(Scala.<String>list(ParquetOptions.getAllOptions()))
        .allMatch(SettingRegistry.OPTIONS::isClassified);
  }

  @Test
  void keepsTheFastPathForDefaultValues() {
    Map<String, String> defaults =
        listSessionSettings().stream()
            .filter(entry -> entry.defaultValue().exists(value -> !(value instanceof Option)))
            .collect(Collectors.toMap(ConfigEntry::key, ConfigEntry::defaultValueString));
    // Our files hold TIMESTAMP_MICROS, so asking for Spark's default of INT96 is a choice.
    defaults.remove(SQLConf.PARQUET_OUTPUT_TIMESTAMP_TYPE().key());
    assertThat(
            SettingRegistry.SESSION_SETTINGS.getUnsupportedReason(
                defaults, TableOperation.CHECKPOINT))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "spark.databricks.delta.futureSetting, 1, READ, true",
    "spark.sql.shuffle.partitions, 1, WRITE, false",
    "spark.databricks.delta.delete.deletionVectors.persistent, FALSE, DELETE, true",
    "spark.databricks.delta.delete.deletionVectors.persistent, false, MERGE, false",
    "parquet.bloom.filter.enabled#id, true, UPDATE, true",
    "parquet.bloom.filter.enabled#id, true, READ, false"
  })
  void handsOnlyTheAffectedOperationsToDelta(
      String key, String value, TableOperation operation, boolean expected) {
    assertThat(
            SettingRegistry.SESSION_SETTINGS
                .getUnsupportedReason(Map.of(key, value), operation)
                .isPresent())
        .isEqualTo(expected);
  }
}
