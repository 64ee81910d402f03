package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.compat.Scala;
import io.dovetail.faults.FaultyFileSystem.Step;
import io.dovetail.log.TableRef;
import io.dovetail.log.WriterQueue;
import io.dovetail.table.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cancelled statement stops soon, changes nothing and gives up its turn. */
@Timeout(60)
class CancelledStatementTest extends DirectoryTest {
  private static final Semaphore RUNNING = new Semaphore(0);

  private final String group = UUID.randomUUID().toString();
  private Path table;

  @BeforeEach
  void createTable() {
    table = create("t", "", "SELECT 1L AS k, 10L AS v");
  }

  @AfterEach
  void theNextStatementWorks() {
    run("UPDATE " + name(table) + " SET v = v + 1");
    assertThat(rows(table)).containsExactly("1 | 11");
  }

  private Runnable inGroup(String statement) {
    return () -> {
      spark.sparkContext().setJobGroup(group, "To be cancelled", /* interruptOnCancel= */ true);
      run(statement.formatted(name(table)));
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"group", "thread"})
  void whileItsJobRuns(String cancelled) throws InterruptedException {
    spark
        .udf()
        .register(
            "slowly",
            (UDF1<Long, Long>)
                value -> {
                  RUNNING.release();
                  Thread.sleep(1);
                  return value;
                },
            DataTypes.LongType);
    RUNNING.drainPermits();
    FutureTask<Void> outcome =
        new FutureTask<>(inGroup("PUT INTO %s SELECT id, slowly(id) FROM range(40000)"), null);
    Thread thread = new Thread(outcome);
    thread.start();
    RUNNING.acquire();
    try {
      if (cancelled.equals("group")) {
        spark.sparkContext().cancelJobGroup(group);
      } else {
        thread.interrupt();
      }
      assertThatThrownBy(outcome::get)
          .hasStackTraceContaining(
              cancelled.equals("group") ? "cancelled" : "InterruptedException");
      // The slow job had both cores.
      assertThat(spark.range(2).javaRDD().countAsync()).succeedsWithin(Duration.ofSeconds(10));
    } finally {
      spark.sparkContext().cancelJobGroup(group);
    }
  }

  @Test
  void beforeItStartsThoughItNeedsNoJob() {
    cancelForGood();
    assertCancelled("PUT INTO %s VALUES (1, 99)");
    assertCancelled("CREATE TABLE never USING column AS VALUES (1)");
    assertThat(spark.catalog().tableExists("never")).isFalse();
  }

  @Test
  void whileTheDriverWritesItsRows() {
    FaultyFileSystem.during(
        table,
        (step, file) -> {
          if (step == Step.CREATE) {
            spark.sparkContext().cancelJobGroup(group);
          }
        },
        () -> assertCancelled("PUT INTO " + FaultyFileSystem.table(table) + " VALUES (1, 99)"));
  }

  private void cancelForGood() {
    spark.sparkContext().cancelJobGroupAndFutureJobs(group);
    while (!spark.sparkContext().dagScheduler().cancelledJobGroups().contains(group)) {
      Thread.onSpinWait();
    }
  }

  private void assertCancelled(String statement) {
    try {
      assertThatThrownBy(inGroup(statement)::run).hasMessageContaining("was cancelled");
    } finally {
      spark.sparkContext().clearJobGroup();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"group", "tag", "all", "thread", "timeout"})
  void whileItWaitsForItsTurn(String cancelled) {
    spark.conf().set(Settings.LOCK_TIMEOUT, cancelled.equals("timeout") ? "2s" : "1h");
    TableRef ref = TableRef.of(DeltaLog.forTable(spark, table.toString()), Scala.none());
    WriterQueue.run(
        spark,
        ref,
        () -> {
          try {
            Waiter waiter =
                startWaiting(() -> {
                  spark.sparkContext().addJobTag(group);
                  inGroup("DELETE FROM %s").run();
                });
            switch (cancelled) {
              case "group" -> spark.sparkContext().cancelJobGroup(group);
              case "tag" -> spark.sparkContext().cancelJobsWithTag(group);
              case "all" -> spark.sparkContext().cancelAllJobs();
              case "thread" -> waiter.thread().interrupt();
              default -> {}
            }
            return assertThatThrownBy(() -> waiter.outcome().get(20, TimeUnit.SECONDS))
                .hasStackTraceContaining(
                    Map.of("thread", "InterruptedException", "timeout", "DOVETAIL_LOCK_TIMEOUT")
                        .getOrDefault(cancelled, "was cancelled"));
          } catch (InterruptedException e) {
            throw new AssertionError(e);
          }
        });
  }
}
