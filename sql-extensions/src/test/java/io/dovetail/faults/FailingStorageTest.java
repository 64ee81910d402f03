package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dovetail.KernelReader;
import io.dovetail.faults.FaultyFileSystem.Step;
import io.dovetail.log.Checkpoints;
import io.dovetail.write.CompactionPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A statement that meets failing storage either returns and is applied, or fails and is not. */
class FailingStorageTest extends DirectoryTest {
  private static final String FULL = "No space left on device";

  /**
   * The disk fills up at the first write, then at the second, until the statement needs no more.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "PUT INTO %s VALUES (1, -1), (100, -1)",
        "PUT INTO %s SELECT id, -1 FROM range(1, 101, 99)",
        "UPDATE %s SET v = v + 1",
        "OPTIMIZE %s"
      })
  void aFullDiskAtAnyWrite(String statement) {
    Path template = create("template", ", buckets '1'", "SELECT id AS k, 0 AS v FROM range(30)");
    run("DELETE FROM " + name(template) + " WHERE k = 2");
    List<String> before = rows(template);
    Path whole = copy(template, "whole");
    run(statement.formatted(name(whole)));
    List<String> after = rows(whole);

    AtomicInteger room = new AtomicInteger(-1);
    int failures = 0;
    for (int writes = 0; room.get() < 0; writes++) {
      Path table = copy(template, "full" + writes);
      String sql = statement.formatted(FaultyFileSystem.table(table));
      room.set(writes);
      Throwable failure =
          catchThrowable(() ->
              FaultyFileSystem.during(
                  table,
                  (step, file) -> {
                    if ((step == Step.CREATE || step == Step.WRITE) && room.decrementAndGet() < 0) {
                      throw new IOException(FULL);
                    }
                  },
                  () -> run(sql)));
      if (failure != null) {
        failures++;
        assertThat(failure).hasStackTraceContaining(FULL);
        assertThat(KernelReader.rows(table)).as("full after %d writes", writes).isEqualTo(before);
        run(sql);
      }
      assertThat(rows(table)).as("full after %d writes", writes).isEqualTo(after);
      assertThat(table.resolve("_delta_log").toFile().list())
          .filteredOn(file -> file.matches("\\d+\\.json"))
          .hasSize(3);
    }
    assertThat(failures).as("of a data file and of the log entry").isGreaterThanOrEqualTo(4);
  }

  @Test
  void aFullDiskInUpkeepDoesNotFailTheWrite() {
    Path table = create("t", ", buckets '1'", "SELECT 0 AS k");
    String put = "PUT INTO " + FaultyFileSystem.table(table) + " VALUES (%d)";
    IntStream.range(1, CompactionPolicy.FILES_PER_TIER - 1).forEach(key -> run(put.formatted(key)));
    AtomicInteger files = new AtomicInteger();
    FaultyFileSystem.during(
        table,
        (step, file) -> {
          if (step == Step.CREATE && file.startsWith("part-") && files.incrementAndGet() > 1) {
            throw new IOException(FULL);
          }
        },
        () -> run(put.formatted(-1)));
    assertThat(files).hasValue(2);
    assertThat(rows(table)).hasSize(CompactionPolicy.FILES_PER_TIER);
    run(put.formatted(-2));
    assertThat(check(table).files()).hasSize(1);
  }

  @Test
  void anIncrementWhoseLogEntryLandsAndThenFailsIsAppliedOnce() {
    Path table = create("t", "", "SELECT 1 AS k, 10 AS qty");
    AtomicInteger lost = new AtomicInteger();
    FaultyFileSystem.during(
        table,
        (step, file) -> {
          if (step == Step.RENAMED && file.endsWith(".json")) {
            lost.incrementAndGet();
            throw new IOException("The reply was lost");
          }
        },
        () -> run("UPDATE " + FaultyFileSystem.table(table) + " SET qty = qty + 5"));
    assertThat(lost).hasValue(1);
    assertThat(rows(table)).containsExactly("1 | 15");
  }

  @Test
  void whenTheLogCannotBeReadBackTheErrorSaysThatTheOutcomeIsUnknown() {
    Path table = create("t", "", "SELECT 1 AS k, 10 AS qty");
    AtomicBoolean gone = new AtomicBoolean();
    assertThatThrownBy(() ->
            FaultyFileSystem.during(
                table,
                (step, file) -> {
                  if (gone.get() || (step == Step.RENAMED && file.endsWith(".json"))) {
                    gone.set(true);
                    throw new IOException("The server is gone");
                  }
                },
                () -> run("UPDATE " + FaultyFileSystem.table(table) + " SET qty = qty + 5")))
        .hasMessageContainingAll("Cannot tell whether", "DESCRIBE HISTORY");
    assertThat(rows(table)).containsExactly("1 | 15");
  }

  /** Delta would add our commit to the log of the new table. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aTableCreatedAgainUnderARunningStatementIsLeftAlone(int newCommits) {
    Path table = create("t", "", "SELECT 1 AS k, 10 AS v");
    run("PUT INTO " + name(table) + " VALUES (2, 20)");
    Path successor = create("successor", "", "SELECT 7 AS k, 70 AS v");
    for (int i = 0; i < newCommits; i++) {
      run("PUT INTO " + name(successor) + " VALUES (7, 70)");
    }
    assertThatThrownBy(() ->
            FaultyFileSystem.during(
                table,
                (step, file) -> {
                  if (step == Step.CLOSED && Files.exists(successor)) {
                    FileUtils.deleteDirectory(table.resolve("_delta_log").toFile());
                    FileUtils.copyDirectory(successor.toFile(), table.toFile());
                    FileUtils.deleteDirectory(successor.toFile());
                  }
                },
                () -> run("PUT INTO " + FaultyFileSystem.table(table) + " VALUES (3, 30)")))
        .hasMessageContaining("was dropped");
    assertThat(KernelReader.rows(table)).containsExactly("7 | 70");
  }

  @Test
  void aFailedCreateRemovesItsOwnFilesAndNotThoseOfARival() {
    Path table = root.resolve("t");
    AtomicInteger files = new AtomicInteger();
    FaultyFileSystem.Hook rivalWritesAndTheDiskFills =
        (step, file) -> {
          if (step == Step.CLOSED && files.incrementAndGet() == 4) {
            Files.createFile(table.resolve("part-of-a-rival"));
            throw new IOException(FULL);
          }
        };
    String create =
        "CREATE TABLE "
            + FaultyFileSystem.table(table)
            + " USING column OPTIONS (key_columns 'k', buckets '4') AS SELECT id AS k FROM range(100000)";
    assertThatThrownBy(
            () -> FaultyFileSystem.during(table, rivalWritesAndTheDiskFills, () -> run(create)))
        .hasStackTraceContaining(FULL);
    assertThat(storedFiles(table)).containsExactly("part-of-a-rival");
  }

  @Test
  void aStalledCheckpointHoldsUpNoStatement() {
    Path table = create("t", ", delta.checkpointInterval '1'", "SELECT 1 AS k, 10 AS v");
    Path checkpoint = table.resolve("_delta_log/00000000000000000001.checkpoint.parquet");
    CountDownLatch returned = new CountDownLatch(1);
    AtomicInteger stalls = new AtomicInteger();
    FaultyFileSystem.during(
        table,
        (step, file) -> {
          // A checkpoint's draft is named by a UUID alone.
          if (step == Step.CREATE && file.matches("\\.[-0-9a-f]+\\.tmp")) {
            stalls.incrementAndGet();
            Uninterruptibles.awaitUninterruptibly(returned, Duration.ofSeconds(20));
          }
        },
        () -> {
          run("PUT INTO " + FaultyFileSystem.table(table) + " VALUES (1, 11)");
          assertThat(checkpoint).doesNotExist();
          returned.countDown();
          Checkpoints.awaitIdle();
        });
    assertThat(stalls).hasPositiveValue();
    assertThat(checkpoint).exists();
  }
}
