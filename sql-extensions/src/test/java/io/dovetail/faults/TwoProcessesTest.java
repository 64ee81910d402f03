package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.CommitStep;
import io.dovetail.log.Checkpoints;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;

/** This JVM and one other, with a tiny cache, share tables on the local disk. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class TwoProcessesTest extends DirectoryTest {
  private static OtherProcess other;

  @BeforeAll
  static void start() throws IOException {
    other = OtherProcess.start("-Dspark.dovetail.cache.size=64k");
  }

  @AfterAll
  static void stop() {
    other.close();
  }

  @Test
  @Order(1)
  void noCacheOutlivesACommitARestoreOrANewTableAtThePath() throws IOException {
    Path table = create("t", ", buckets '1'", "VALUES (1, 10), (2, 20), (3, 30) AS v(k, v)");
    String t = name(table);
    run("CREATE TEMP VIEW whole AS TABLE " + t, "PUT INTO " + t + " VALUES (1, 11)");
    assertSeen(table, "1 | 11", "2 | 20", "3 | 30");

    other.run("PUT INTO " + t + " VALUES (2, 21), (4, 40)");
    assertSeen(table, "1 | 11", "2 | 21", "3 | 30", "4 | 40");
    assertRows("PUT INTO " + t + " VALUES (4, 41)").containsExactly("1 | 1 | 0");

    other.run("RESTORE TABLE " + t + " TO VERSION AS OF 0");
    assertSeen(table, "1 | 10", "2 | 20", "3 | 30");
    assertRows("PUT INTO " + t + " VALUES (1, 12), (4, 42)").containsExactly("2 | 1 | 1");

    // The second new table is at the same version as the first, with a file of the same size.
    for (int key : new int[] {7, 8}) {
      FileUtils.deleteDirectory(table.toFile());
      other.run(
          "CREATE TABLE %s USING column OPTIONS (key_columns 'k', buckets '1') AS SELECT %d AS k, 0 AS v"
              .formatted(t, key));
      assertSeen(table, key + " | 0");
    }
    assertRows("PUT INTO " + t + " VALUES (7, 1), (8, 1)").containsExactly("2 | 1 | 1");
  }

  private void assertSeen(Path table, String... rows) {
    assertRows("TABLE whole").containsExactlyInAnyOrder(rows);
    assertRows("SELECT * FROM " + name(table) + " WHERE k IN (1, 2, 3, 4, 7, 8)")
        .containsExactlyInAnyOrder(rows);
  }

  @Test
  @Order(2)
  void theyTakeTurnsAndLoseNoWrite() throws Exception {
    Path table = create("t", ", buckets '2'", Contention.FIRST_ROWS);
    other.run("UPDATE " + name(table) + " SET amount = 100 WHERE k IN (1, 2)");
    new Contention(spark, name(table))
        .runFairly("two JVMs", List.of(spark.newSession()::sql, other::run));
    check(table);
  }

  /** The lock only saves work. The log store and the retry are what keep the table right. */
  @Test
  @Order(3)
  void withoutTheLockFileTheyStillLoseNoWrite() throws Exception {
    Path table = create("t", ", buckets '2'", Contention.FIRST_ROWS);
    Path lock = table.resolve("_delta_log/.dovetail.lock");
    Files.deleteIfExists(lock);
    Files.createDirectory(lock);
    String change = "UPDATE " + name(table) + " SET amount = amount + %d WHERE k = 1";
    CommitStep.BEFORE_THE_LOG_ENTRY.during(
        () -> run(change.formatted(5)), () -> other.run(change.formatted(-5)));
    assertRows("SELECT amount FROM " + name(table) + " WHERE k = 1").containsExactly("100");
    new Contention(spark, name(table))
        .run(Math.min(100, Contention.WRITES), List.of(spark.newSession()::sql, other::run));
    assertThat(rows(table)).hasSize(20);
  }

  @Test
  @Order(4)
  void aPutOfAHundredThousandValuesRunsInOneGigabyte() {
    Path table = create("t", "", "SELECT 0 AS k, 'old' AS v");
    other.run(
        IntStream.range(0, 100_000)
            .mapToObj(key -> "(" + key + ", 'new')")
            .collect(Collectors.joining(", ", "PUT INTO " + name(table) + " VALUES ", "")));
    assertRows("SELECT count(*), max(v) FROM " + name(table)).containsExactly("100000 | new");
  }

  @Test
  @Order(5)
  void keysThatDoNotFitTheCacheAreStillFound() {
    Path table = create("t", ", buckets '1'", "SELECT id AS k, 0 AS v FROM range(700000)");
    other.run("PUT INTO " + name(table) + " SELECT id, 1 FROM range(0, 800000, 100)");
    other.run("PUT INTO " + name(table) + " SELECT id, 1 FROM range(0, 800000, 50)");
    assertRows("SELECT count(*), sum(v) FROM " + name(table)).containsExactly("702000 | 16000");
    other.run(
        "SELECT assert_true(bigint(reflect('io.dovetail.storage.FileCache', 'bytes')) BETWEEN 1 AND 65536)");
  }

  @Test
  @Order(6)
  @Timeout(60)
  void anExitRightAfterAStatementLosesNothingAndWaitsForNoCheckpoint() throws Exception {
    Path table = create("t", ", delta.checkpointInterval '1'", "SELECT 1 AS k, 10 AS v");
    assertThat(other.exitAfter("PUT INTO " + name(table) + " VALUES (1, 11), (2, 20)")).isZero();
    assertThat(rows(table)).containsExactly("1 | 11", "2 | 20");
    run("DELETE FROM " + name(table) + " WHERE k = 1");
    Checkpoints.awaitIdle();
    assertThat(rows(table)).containsExactly("2 | 20");
  }
}
