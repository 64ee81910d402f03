package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.TestSpark;
import io.dovetail.faults.FaultyFileSystem.Step;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Task attempts that Spark does not accept leave no trace in the result. */
class FailingTasksTest extends DirectoryTest {
  private static final AtomicLong CALLS = new AtomicLong();
  private static final int ROWS = 20_000;

  @BeforeEach
  void allowRetries() throws IllegalAccessException {
    setAttempts(2);
    spark
        .udf()
        .register(
            "never_the_same",
            functions
                .udf((UDF0<Long>) () -> CALLS.incrementAndGet(), DataTypes.LongType)
                .asNondeterministic());
  }

  /** In other tests a retry would hide a fault. */
  @AfterEach
  void forbidRetries() throws IllegalAccessException {
    setAttempts(1);
  }

  private void setAttempts(int attempts) throws IllegalAccessException {
    FieldUtils.writeField(spark.sparkContext().taskScheduler(), "maxTaskFailures", attempts, true);
  }

  @Test
  void anAttemptThatFailsWhileItWritesTakesItsFilesAway() {
    Path table =
        writeWithFirstAttempts(() -> {
          throw new IllegalStateException("A first attempt");
        });
    Set<String> logged =
        new TreeSet<>(
            TestSpark.rows(
                spark
                    .read()
                    .schema("add STRUCT<path: STRING>")
                    .json(table + "/_delta_log/*.json")
                    .where("add IS NOT NULL")
                    .select("add.path")));
    assertThat(storedFiles(table))
        .filteredOn(file -> file.startsWith("part-"))
        .containsExactlyElementsOf(logged);
  }

  /** This is what becomes of the slower of two speculative attempts. */
  @Test
  void anAttemptThatFinishesItsFilesAndIsNotAcceptedIsIgnored() {
    check(
        writeWithFirstAttempts(() ->
            TaskContext.get()
                .addTaskCompletionListener(
                    (TaskCompletionListener)
                        task -> {
                          throw new IllegalStateException("Too late");
                        })));
  }

  private Path writeWithFirstAttempts(Runnable fault) {
    Path table =
        create(
            "t",
            ", buckets '3'",
            "SELECT id AS k, 0L AS a, 0L AS b FROM range(%d)".formatted(ROWS));
    String t = FaultyFileSystem.table(table);
    for (String statement :
        List.of(
            "PUT INTO %s SELECT id, x, x FROM (SELECT id, never_the_same() AS x FROM range(10000, 30000) LIMIT 50000)",
            "UPDATE %s SET a = a + 1, b = b + 1 WHERE rand() < 2",
            "PUT INTO %1$s SELECT k, a + 1, b + 1 FROM %1$s WHERE k < 10000",
            "DELETE FROM %s WHERE k >= 29000",
            "OPTIMIZE %s")) {
      AtomicInteger faults = new AtomicInteger();
      FaultyFileSystem.during(
          table,
          (step, file) -> {
            if (step == Step.WRITE
                && TaskContext.get() != null
                && TaskContext.get().attemptNumber() == 0) {
              faults.incrementAndGet();
              fault.run();
            }
          },
          () -> run(statement.formatted(t)));
      assertThat(faults).as(statement).hasPositiveValue();
    }
    assertRows(
            "SELECT count(*), count(DISTINCT k), count_if(a = b), count_if(k < 10000 AND a = 2) FROM "
                + t)
        .containsExactly("29000 | 29000 | 29000 | 10000");
    return table;
  }

  /** Buckets written before and after the loss would otherwise come from two evaluations. */
  @Test
  void anUnstableSourceWhoseShuffleIsLostGivesEachRowOnce() {
    Path table = create("t", ", buckets '7'", "SELECT 0L AS k, -1L AS n");
    MapOutputTrackerMaster shuffles = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
    AtomicBoolean lost = new AtomicBoolean();
    FaultyFileSystem.during(
        table,
        (step, file) -> {
          if (step == Step.CLOSED && !lost.getAndSet(true)) {
            shuffles.removeOutputsOnExecutor(SparkEnv.get().executorId());
          }
        },
        () ->
            run(
                "PUT INTO %s SELECT never_the_same(), id FROM range(%d)"
                    .formatted(FaultyFileSystem.table(table), ROWS)));
    assertRows(
            "SELECT count(*), count(DISTINCT n), max(k) - min(k) < %d FROM %s WHERE n >= 0"
                .formatted(ROWS, name(table)))
        .containsExactly("%1$d | %1$d | true".formatted(ROWS));
  }
}
