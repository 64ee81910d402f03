package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.SqlTest;
import io.dovetail.TestSpark;
import io.dovetail.compat.Scala;
import io.dovetail.log.Checkpoints;
import io.dovetail.write.CompactionPolicy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest extends SqlTest {
  @Test
  void manySmallPutsKeepFewFilesAndGetACheckpoint() {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '1') TBLPROPERTIES ('delta.checkpointInterval' = '25') AS SELECT id AS k, 0 AS v FROM range(10000)");
    for (int i = 1; i <= 40; i++) {
      run("PUT INTO t VALUES (%d, 1)".formatted(i));
      assertThat(table("t").snapshot().checksumOpt().get().numFiles())
          .isLessThanOrEqualTo(CompactionPolicy.FILES_PER_TIER);
    }
    Checkpoints.awaitIdle();
    assertThat(table("t").snapshot().checkpointProvider().version()).isEqualTo(25);
    assertThat(table("t").snapshot().validateChecksum(Scala.map(Map.<String, String>of())))
        .isTrue();
    DeltaLog.clearCache();
    assertThat(table("t").rows()).hasSize(10_000);
    assertRows("SELECT sum(v) FROM t").containsExactly("40");
  }

  @Test
  void aMuchDeletedFileIsWrittenAgain() {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '1') AS SELECT id AS k FROM range(10000)",
        "DELETE FROM t WHERE k % 10 = 0");
    assertThat(table("t").files()).singleElement().matches(file -> file.deletionVector() != null);
    run("DELETE FROM t WHERE k % 2 = 0");
    assertThat(table("t").files()).singleElement().matches(file -> file.deletionVector() == null);
    assertThat(history("t LIMIT 2", "operation")).containsExactly("OPTIMIZE", "DELETE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"key_columns 'k', buckets '2'", "compression 'lz4'"})
  void optimizeFullWritesTidyFilesAgainAndChangesNoRow(String options) {
    run(
        "CREATE TABLE t USING column OPTIONS (%s) TBLPROPERTIES ('delta.appendOnly' = 'true') AS SELECT id AS k FROM range(0, 100, 1, 1)"
            .formatted(options));
    List<String> files = table("t").files().stream().map(AddFile::path).toList();
    run("OPTIMIZE t", "OPTIMIZE t FULL");

    assertThat(history("t", "operation")).containsOnlyOnce("OPTIMIZE");
    assertThat(table("t").files())
        .extracting(AddFile::path)
        .hasSameSizeAs(files)
        .doesNotContainAnyElementsOf(files);
    assertRows("SELECT count(*), sum(k) FROM t").containsExactly("100 | 4950");
  }

  @Test
  void aStreamReadsAnAppendOnlyTableThroughCompaction(@TempDir Path checkpoint) throws Exception {
    run(
        "CREATE TABLE t (k INT) USING column OPTIONS (key_columns 'k', buckets '1')",
        "INSERT INTO t VALUES (0)");
    StreamingQuery query =
        spark
            .readStream()
            .table("t")
            .writeStream()
            .format("memory")
            .queryName("seen")
            .option("checkpointLocation", checkpoint.toString())
            .start();
    query.processAllAvailable();
    for (int i = 1; i < 10; i++) {
      run("INSERT INTO t VALUES (" + i + ")");
    }
    query.processAllAvailable();
    query.stop();
    assertThat(history("t", "operation")).contains("OPTIMIZE");
    assertRows("SELECT count(*), count(DISTINCT k) FROM seen").containsExactly("10 | 10");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE t SET k = k + 100 WHERE k = 3",
        "MERGE INTO t USING (SELECT * FROM range(2, 60)) r ON k = id WHEN MATCHED THEN UPDATE SET v = 5 WHEN NOT MATCHED THEN INSERT (k, v) VALUES (id, 6)",
        "OPTIMIZE t ZORDER BY (v)",
        "RESTORE TABLE t TO VERSION AS OF 0",
        "VACUUM t",
        "CREATE OR REPLACE TABLE t SHALLOW CLONE other",
      })
  void whateverAStockWriterDoesOurResultsAreRight(String statement) {
    String create =
        "CREATE TABLE %s USING column OPTIONS (key_columns 'k', buckets '%d') AS SELECT id AS k, 0 AS v FROM range(%d)";
    run(
        create.formatted("t", 2, 40),
        create.formatted("other", 3, 30),
        "DELETE FROM t WHERE k = 7");
    runStock(statement.startsWith("CREATE") ? "DELETE FROM t" : "SELECT 1", statement);
    run("SET spark.sql.autoBroadcastJoinThreshold=-1");
    String join = "SELECT * FROM t a JOIN t b USING (k)";
    assertRows(join)
        .containsExactlyInAnyOrderElementsOf(TestSpark.rows(TestSpark.stockDelta(spark), join));
    long untouched = spark.table("t").where("k >= 20").count();
    run("PUT INTO t SELECT id, 9 FROM range(20)");
    assertThat(table("t").rows()).hasSize((int) untouched + 20);
    assertThat(table("t").foreignFiles()).isEmpty();
    assertRows("SELECT count(*) FROM ej(t a, other b, `k) WHERE a.v = 9").containsExactly("20");
  }

  @Test
  void aTableCreatedAgainAtTheSamePathIsNotServedFromACache() {
    String create =
        "CREATE TABLE t USING column OPTIONS (key_columns 'k') AS SELECT id AS k FROM range(%d, %d)";
    run(create.formatted(0, 3));
    assertTable("t", "0", "1", "2");
    run("DROP TABLE t", create.formatted(5, 7), "PUT INTO t VALUES (1)");
    assertTable("t", "1", "5", "6");
  }
}
