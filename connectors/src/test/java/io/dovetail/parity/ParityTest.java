package io.dovetail.parity;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.dovetail.log.Checkpoints;
import io.dovetail.table.SettingRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each setting, property and option that Dovetail honours on a column table and on its twin.
 */
@Tag("slow")
class ParityTest {
  private static final String DELTA = "spark.databricks.delta.";
  private static final String FILES = "spark.sql.files.";
  private static final String PARQUET = "spark.sql.parquet.";
  private static final String ANCIENT_ROW =
      "SELECT 100L, 'old', NULL, DATE'1000-01-01', TIMESTAMP'1000-01-01 00:00:00'";

  private interface Probe {
    Object observe(Twin twin) throws Exception;
  }

  private record Scenario(String keys, Object expected, Probe probe) {
    @Override
    public String toString() {
      return keys;
    }
  }

  static Stream<Scenario> listScenarios() {
    return Stream.of(
            listStatisticsScenarios(),
            listFileScenarios(),
            listLayoutScenarios(),
            listCommitScenarios(),
            listLogScenarios(),
            listReadScenarios())
        .flatMap(List::stream);
  }

  private static List<Scenario> listStatisticsScenarios() {
    return List.of(
        new Scenario(
            DELTA + "stats.collect",
            false,
            twin ->
                readStatistics(twin.set(DELTA + "stats.collect", false).create()).contains("Oslo")),
        new Scenario(
            "delta.dataSkippingStatsColumns",
            "{\"s\":{\"city\":\"Oslo\"}}",
            twin -> readMinValues(twin.create("'delta.dataSkippingStatsColumns' = 's.city'"))),
        new Scenario(
            "delta.dataSkippingNumIndexedCols delta.dataSkippingStringPrefixLength",
            "{\"id\":0,\"v\":\"abc\",\"s\":{\"city\":\"Osl\"}}",
            twin ->
                readMinValues(
                    twin.create(
                        "'delta.dataSkippingNumIndexedCols' = '3'",
                        "'delta.dataSkippingStringPrefixLength' = '3'"))),
        new Scenario(
            "spark.databricks.io.skipping.stringPrefixLength",
            true,
            twin ->
                readMinValues(
                        twin.set("spark.databricks.io.skipping.stringPrefixLength", 2).create())
                    .contains("\"v\":\"ab\"")));
  }

  private static List<Scenario> listFileScenarios() {
    return List.of(
        new Scenario(
            FILES + "maxRecordsPerFile",
            "10 files of at most 6",
            twin ->
                describeFiles(
                    twin.set(FILES + "maxRecordsPerFile", 6).create().append(100, Map.of()))),
        new Scenario(
            "maxRecordsPerFile",
            "11 files of at most 30",
            twin -> describeFiles(twin.create().append(100, Map.of("maxRecordsPerFile", "3")))),
        new Scenario(
            PARQUET + "compression.codec",
            "GZIP",
            twin -> twin.set(PARQUET + "compression.codec", "gzip").create().getNewestCodec()),
        // Delta has no such property yet, so the twin takes the same codec from its session.
        new Scenario(
            "delta.parquet.compression.codec",
            "GZIP",
            twin ->
                twin.set(DELTA + "allowArbitraryProperties.enabled", true)
                    .set(
                        PARQUET + "compression.codec",
                        twin.getFormat().equals("delta") ? "gzip" : "snappy")
                    .create("'delta.parquet.compression.codec' = 'gzip'")
                    .getNewestCodec()),
        new Scenario(
            "compression",
            "ZSTD",
            twin -> twin.create().append(100, Map.of("compression", "zstd")).getNewestCodec()),
        new Scenario(
            "parquet.compression.codec.zstd.level",
            true,
            twin ->
                measureZstdFile(
                        twin.set(PARQUET + "compression.codec", "zstd").create(), 100_000, -50)
                    > 1.2 * measureZstdFile(twin, 200_000, 9)));
  }

  private static List<Scenario> listLayoutScenarios() {
    return List.of(
        new Scenario(
            "parquet.block.size",
            true,
            twin ->
                twin.set("parquet.block.size", 64 << 10)
                        .create()
                        .run("INSERT INTO t SELECT id, uuid(), NULL FROM range(100, 20000, 1, 1)")
                        .readNewestFooter()
                        .getBlocks()
                        .size()
                    > 4),
        new Scenario(
            "delta.randomizeFilePrefixes delta.randomPrefixLength",
            "true 29",
            twin -> {
              twin.create(
                      "'delta.randomizeFilePrefixes' = 'true'", "'delta.randomPrefixLength' = '5'")
                  .run("DELETE FROM t WHERE id = 1");
              AddFile file = twin.listFiles().get(0);
              return (file.path().indexOf('/') == 5
                      && file.deletionVector().pathOrInlineDv().length() == 25)
                  + " "
                  + twin.query("SELECT count(v) FROM t");
            }),
        new Scenario(
            DELTA + "optimize.maxFileSize",
            true,
            twin ->
                twin
                    .create()
                    .run(
                        "INSERT INTO t SELECT id, uuid(), NULL FROM range(100, 12000, 1, 12)",
                        "DELETE FROM t WHERE id % 10 = 0")
                    .set(DELTA + "optimize.maxFileSize", 100_000)
                    .run("OPTIMIZE t")
                    .listFiles()
                    .stream()
                    .allMatch(file -> file.size() < 200_000)),
        new Scenario(
            "fs.* dfs.*",
            "60",
            twin -> {
              String path = GuardedFileSystem.SCHEME + ":" + twin.create().getDirectory();
              Map<String, String> options = new HashMap<>(GuardedFileSystem.REGISTRATION);
              options.put(GuardedFileSystem.ROLE, "owner");
              twin.selectRows(100)
                  .write()
                  .format(twin.getFormat())
                  .options(options)
                  .mode("append")
                  .save(path);
              return twin.query("SELECT count(v) FROM t");
            }));
  }

  private static List<Scenario> listCommitScenarios() {

    return List.of(
        new Scenario(
            DELTA + "commitInfo.userMetadata",
            "note",
            twin ->
                twin.create()
                    .set(DELTA + "commitInfo.userMetadata", "note")
                    .run("DELETE FROM t WHERE id = 1")
                    .queryLastCommit("userMetadata")),
        new Scenario(
            "userMetadata",
            "note",
            twin ->
                twin.create()
                    .append(100, Map.of("userMetadata", "note"))
                    .queryLastCommit("userMetadata")),
        new Scenario(
            "txnAppId txnVersion",
            "60",
            twin ->
                twin.create()
                    .append(100, Map.of("txnAppId", "a", "txnVersion", "1"))
                    .append(200, Map.of("txnAppId", "a", "txnVersion", "1"))
                    .query("SELECT count(v) FROM t")),
        new Scenario(
            DELTA
                + "write.txnAppId "
                + DELTA
                + "write.txnVersion "
                + DELTA
                + "write.txnVersion.autoReset.enabled",
            "false 60",
            twin -> {
              twin.create()
                  .set(DELTA + "write.txnAppId", "a")
                  .set(DELTA + "write.txnVersion.autoReset.enabled", true);
              twin.set(DELTA + "write.txnVersion", 1)
                  .append(100, Map.of())
                  .set(DELTA + "write.txnVersion", 1)
                  .append(200, Map.of());
              return twin.spark.conf().contains(DELTA + "write.txnVersion")
                  + " "
                  + twin.query("SELECT count(v) FROM t");
            }),
        new Scenario(
            DELTA + "schema.autoMerge.enabled mergeSchema",
            "60",
            twin ->
                twin.set(DELTA + "schema.autoMerge.enabled", true)
                    .create()
                    .append(100, Map.of("mergeSchema", "true"))
                    .query("SELECT count(v) FROM t")));
  }

  private static List<Scenario> listLogScenarios() {
    return List.of(
        new Scenario(
            DELTA + "writeChecksumFile.enabled",
            false,
            twin ->
                Files.exists(
                    twin.create()
                        .set(DELTA + "writeChecksumFile.enabled", false)
                        .append(100, Map.of())
                        .getDirectory()
                        .resolve("_delta_log/%020d.crc".formatted(1)))),
        new Scenario(
            DELTA + "history.metricsEnabled",
            "true",
            twin ->
                twin.create()
                    .set(DELTA + "history.metricsEnabled", false)
                    .append(100, Map.of())
                    .queryLastCommit("operationMetrics IS NULL")),
        new Scenario(
            DELTA + "resolveMergeUpdateStructsByName.enabled",
            "a",
            twin ->
                twin.create()
                    .set(DELTA + "resolveMergeUpdateStructsByName.enabled", false)
                    .run("UPDATE t SET s = named_struct('ssn', 'a', 'city', 'b')")
                    .query("SELECT max(s.city) FROM t")),
        new Scenario(
            "delta.appendOnly",
            "DELTA_CANNOT_MODIFY_APPEND_ONLY",
            twin ->
                Twin.describeOutcome(() ->
                    twin.create("'delta.appendOnly' = 'true'").run("DELETE FROM t WHERE id = 1"))),
        new Scenario(
            "delta.constraints.*",
            "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES",
            twin ->
                Twin.describeOutcome(() ->
                    twin.create()
                        .run("ALTER TABLE t ADD CONSTRAINT small CHECK (id < 50)")
                        .append(100, Map.of()))),
        new Scenario(
            "delta.checkpointInterval",
            true,
            twin -> {
              twin.create("'delta.checkpointInterval' = '1'").append(100, Map.of());
              Checkpoints.awaitIdle();
              return Files.exists(
                  twin.getDirectory().resolve("_delta_log/%020d.checkpoint.parquet".formatted(1)));
            }));
  }

  private static List<Scenario> listReadScenarios() {
    return List.of(
        new Scenario(
            FILES + "ignoreMissingFiles",
            "FAILED_READ_FILE.FILE_NOT_EXIST 30",
            twin -> {
              Files.delete(twin.create().append(100, Map.of()).locateNewestFile());
              return countWithAndWithout(twin, FILES + "ignoreMissingFiles");
            }),
        new Scenario(
            FILES + "ignoreCorruptFiles",
            "FAILED_READ_FILE 30",
            twin -> {
              Path file = twin.create().append(100, Map.of()).locateNewestFile();
              Files.write(file, new byte[(int) Files.size(file)]);
              return countWithAndWithout(twin, FILES + "ignoreCorruptFiles")
                  .replaceAll("\\.\\w+", "");
            }),
        new Scenario(
            FILES + "maxPartitionBytes",
            true,
            twin ->
                twin.create()
                        .append(100, Map.of())
                        .append(200, Map.of())
                        .set(FILES + "maxPartitionBytes", 1000)
                        .spark
                        .table("t")
                        .rdd()
                        .getNumPartitions()
                    >= 3),
        new Scenario(
            PARQUET + "columnarReaderBatchSize",
            7,
            twin -> findLargestBatch(twin.create().set(PARQUET + "columnarReaderBatchSize", 7))),
        new Scenario(
            PARQUET
                + "filterPushdown "
                + PARQUET
                + "enableVectorizedReader "
                + PARQUET
                + "enableNestedColumnVectorizedReader",
            "7 | Oslo",
            twin ->
                twin.create()
                    .set(PARQUET + "filterPushdown", false)
                    .set(PARQUET + "enableVectorizedReader", false)
                    .set(PARQUET + "enableNestedColumnVectorizedReader", false)
                    .query("SELECT id, s.city FROM t WHERE v LIKE '%j7'")),
        new Scenario(
            PARQUET
                + "datetimeRebaseModeInRead "
                + PARQUET
                + "int96RebaseModeInRead "
                + PARQUET
                + "int96TimestampConversion",
            "1000-01-01 | 1000-01-01 00:00:00",
            twin ->
                twin.create()
                    .run(
                        "ALTER TABLE t ADD COLUMNS (d DATE, ts TIMESTAMP)",
                        "INSERT INTO t " + ANCIENT_ROW)
                    .set(PARQUET + "datetimeRebaseModeInRead", "LEGACY")
                    .set(PARQUET + "int96RebaseModeInRead", "LEGACY")
                    .set(PARQUET + "int96TimestampConversion", true)
                    .query("SELECT string(d), string(ts) FROM t WHERE id = 100")),
        new Scenario(
            "spark.sql.sources.fileCompressionFactor",
            10L,
            twin -> Math.round(estimateSize(twin.create(), 10) / estimateSize(twin, 1))));
  }

  @ParameterizedTest
  @MethodSource("listScenarios")
  void hasTheEffectThatItHasInDelta(Scenario scenario) throws Exception {
    assertThat(scenario.probe().observe(Twin.plain()))
        .as("on plain Delta")
        .isEqualTo(scenario.expected());
    Twin column = Twin.column();
    assertThat(scenario.probe().observe(column))
        .as("on the column table")
        .isEqualTo(scenario.expected());
    assertThat(column.getChecker().foreignFiles()).as("files that Delta wrote").isEmpty();
    assertThat(column.query("EXPLAIN TABLE t")).contains("ColumnScan");
  }

  @Test
  void coversEveryHonouredKey() {
    assertThat(listScenarios().flatMap(scenario -> Stream.of(scenario.keys().split(" "))))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(SettingRegistry.values())
                .flatMap(registry -> registry.getHonouredKeys().stream())
                .toList());
  }

  private static String readStatistics(Twin twin) {
    return String.valueOf(twin.listFiles().get(0).stats());
  }

  private static String readMinValues(Twin twin) throws IOException {
    return new ObjectMapper().readTree(readStatistics(twin)).get("minValues").toString();
  }

  private static String describeFiles(Twin twin) {
    List<AddFile> files = twin.listFiles();
    return files.size()
        + " files of at most "
        + files.stream()
            .mapToLong(file -> (Long) file.numPhysicalRecords().get())
            .max()
            .orElseThrow();
  }

  private static long measureZstdFile(Twin twin, int firstId, int level) throws IOException {
    twin.set("parquet.compression.codec.zstd.level", level)
        .run(
            "INSERT INTO t SELECT id, md5(string(id)), NULL FROM range(%d, %d, 1, 1)"
                .formatted(firstId, firstId + 5000));
    return Files.size(twin.locateNewestFile());
  }

  private static String countWithAndWithout(Twin twin, String setting) {
    return Twin.describeOutcome(() -> twin.query("SELECT count(v) FROM t"))
        + " "
        + twin.set(setting, true).query("SELECT count(v) FROM t");
  }

  private static int findLargestBatch(Twin twin) {
    SparkPlan scan =
        twin.spark.sql("SELECT v FROM t").queryExecution().executedPlan().collectLeaves().head();
    return Collections.max(
        scan.executeColumnar().toJavaRDD().map(ColumnarBatch::numRows).collect());
  }

  private static double estimateSize(Twin twin, int factor) {
    return twin.set("spark.sql.sources.fileCompressionFactor", factor)
        .spark
        .table("t")
        .queryExecution()
        .optimizedPlan()
        .stats()
        .sizeInBytes()
        .doubleValue();
  }
}
