package io.dovetail.benchmarks;

import io.dovetail.log.Checkpoints;
import io.dovetail.storage.FileCache;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Dovetail on its default settings. */
final class DovetailDialect implements Dialect {
  @Override
  public Map<String, String> settings(Path warehouse) {
    return Map.of(
        "spark.sql.extensions", "io.dovetail.DovetailExtensions",
        "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
  }

  @Override
  public String using(Table table) {
    return String.format(
        "USING column OPTIONS (key_columns '%s', partition_by '%s', buckets '%d')",
        String.join(",", table.key()), String.join(",", table.bucketColumns()), table.buckets());
  }

  @Override
  public String put(Table table, String source) {
    return "PUT INTO " + table.name() + " SELECT * FROM " + source;
  }

  @Override
  public String putRow(Table table, Map<String, String> row) {
    return "PUT INTO " + table.name() + " VALUES (" + String.join(", ", row.values()) + ")";
  }

  @Override
  public String updateJoin(Table table, String source, String on, String assignments) {
    return String.format(
        "UPDATE %s SET %s FROM %s t JOIN %s s ON %s",
        table.name(), assignments, table.name(), source, on);
  }

  @Override
  public String join(String select, String left, String right, List<String> keys) {
    return call("ej", select, left, right, keys);
  }

  @Override
  public String sortedJoin(String select, String left, String right, List<String> keys) {
    return call("sej", select, left, right, keys);
  }

  /** Any count from Delta would have it build and cache the table's state, tombstones and all. */
  @Override
  public long liveFiles(Trial trial, String table) {
    return trial.sql("SELECT sum(files) FROM dovetail_health('" + table + "')").get(0).getLong(0);
  }

  @Override
  public OptionalLong cacheBytes() {
    return OptionalLong.of(FileCache.bytes());
  }

  @Override
  public void awaitIdle() {
    Checkpoints.awaitIdle();
  }

  private static String call(
      String function, String select, String left, String right, List<String> keys) {
    return String.format(
        "SELECT %s FROM %s(%s l, %s r, ['%s'])",
        select, function, left, right, String.join("', '", keys));
  }
}
