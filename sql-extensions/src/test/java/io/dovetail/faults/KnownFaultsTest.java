package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.TestSpark;
import io.dovetail.faults.FaultyFileSystem.Step;
import io.dovetail.log.Checkpoints;
import io.dovetail.storage.FileCache;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.delta.DeltaLog;
import org.junit.jupiter.api.Test;

/**
 * Faults that other table formats have had. Those of rival writers are in ConcurrentWritersTest.
 */
class KnownFaultsTest extends DirectoryTest {
  @Test
  void keysThatHashDifferentlyAreNotTakenAsAligned() {
    Path narrow = create("narrow", ", buckets '4'", "SELECT int(id) AS k FROM range(1, 51)");
    Path wide = create("wide", ", buckets '4'", "SELECT id AS k FROM range(1, 51)");
    run("SET spark.sql.autoBroadcastJoinThreshold=-1");
    assertRows("SELECT * FROM %s a JOIN %s b ON a.k = b.k".formatted(name(narrow), name(wide)))
        .hasSize(50);
    assertRows("SELECT * FROM sej(%s a, %s b, `k)".formatted(name(narrow), name(wide))).hasSize(50);
  }

  @Test
  void truncatedStatisticsDoNotSkipTheFileWithTheMatch() {
    String second = "TIMESTAMP '2024-03-10 12:00:00.000900'";
    Path table =
        create(
            "t",
            ", buckets '1', delta.checkpointInterval '1'",
            "SELECT TIMESTAMP '2024-03-10 12:00:00.000100' AS k, 0 AS v");
    run("PUT INTO %s VALUES (%s, 1)".formatted(name(table), second));
    Checkpoints.awaitIdle();
    Path reopened = copy(table, "reopened");
    assertRows("PUT INTO %s VALUES (%s, 2)".formatted(name(reopened), second))
        .containsExactly("1 | 1 | 0");
    assertRows("SELECT v FROM " + name(reopened)).containsExactlyInAnyOrder("0", "2");
    assertThat(
            TestSpark.rows(
                TestSpark.stockDelta(spark),
                "SELECT v FROM %s WHERE k = %s".formatted(name(reopened), second)))
        .containsExactly("2");
  }

  @Test
  void smallPutsOfOneKeyDoNotMultiplyFiles() {
    Path table = create("t", ", buckets '1'", "SELECT id AS k, 0 AS v FROM range(10)");
    DeltaLog log = DeltaLog.forTable(spark, table.toString());
    for (int i = 1; i <= 200; i++) {
      run("PUT INTO %s VALUES (1, %d)".formatted(name(table), i));
      assertThat(log.unsafeVolatileSnapshot().checksumOpt().get().numFiles())
          .isLessThanOrEqualTo(2);
    }
    assertThat(rows(table)).hasSize(10).contains("1 | 200");
  }

  @Test
  void theDriverOpensNoDeletionVectorForAJob() {
    Path table = create("t", ", buckets '4'", "SELECT id AS k, 0 AS v FROM range(400)");
    run("DELETE FROM " + name(table) + " WHERE k < 20");
    for (String statement :
        List.of(
            "SELECT sum(v) FROM %s",
            "SELECT * FROM sej(%1$s a, %1$s b, `k)",
            "PUT INTO %s SELECT id, 1 FROM range(1, 31, 29)",
            "UPDATE %s SET v = 2 WHERE k < 40",
            "OPTIMIZE %s")) {
      Set<String> openers = ConcurrentHashMap.newKeySet();
      FileCache.clear();
      FaultyFileSystem.during(
          table,
          (step, file) -> {
            if (step == Step.OPEN && file.startsWith("deletion_vector")) {
              openers.add(TaskContext.get() == null ? "the driver" : "a task");
            }
          },
          () -> spark.sql(statement.formatted(FaultyFileSystem.table(table))).collect());
      assertThat(openers).as(statement).containsExactly("a task");
    }
  }
}
