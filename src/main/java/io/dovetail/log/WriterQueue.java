package io.dovetail.log;

import io.delta.exceptions.DeltaConcurrentModificationException;
import io.dovetail.compat.Scala;
import io.dovetail.runtime.Jobs;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DataErrors;
import io.dovetail.table.Settings;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;

/**
 * Serializes the writers of a table, and retries a statement after a conflict. The lock only saves
 * wasted work: Delta's conflict check is what keeps the table right.
 */
public final class WriterQueue {
  private static final long MAX_BACKOFF_MILLIS = 2_000;

  private WriterQueue() {}

  /** Runs the attempt, which must read the table afresh each time, until it commits. */
  public static <T> T run(SparkSession spark, TableRef table, Supplier<T> attempt) {
    if (ColumnTable.isColumnTable(table.log().unsafeVolatileSnapshot().metadata())) {
      ConditionalLogStore.checkAtomicCommit(table.log());
    }
    return Cancellation.runStatement(
        spark.sparkContext(),
        table.name(),
        cancellation -> runLocked(Settings.of(spark), table, cancellation, attempt));
  }

  private static <T> T runLocked(
      Settings settings, TableRef table, Cancellation cancellation, Supplier<T> attempt) {
    try (TableWriteLock lock = new TableWriteLock(table)) {
      cancellation.await(settings.getLockTimeout(), lock::acquire);
      return retry(settings.retryTimeout(), table, attempt);
    } catch (InterruptedException e) {
      // Spark tells a stopped stream from a failed one by this type.
      throw Scala.raise(e);
    }
  }

  /** Runs work of our own in a transaction on the newest version, until it commits. */
  public static <T> T transact(
      SparkSession spark, TableRef table, String description, Function<Transaction, T> work) {
    return Jobs.runWithDescription(
        spark,
        description + " " + table,
        () -> run(spark, table, () -> Transaction.run(spark, table, table.refresh(), work)));
  }

  /** Whether this thread is running one of our writes on the table. */
  public static boolean isLockHeld(DeltaLog log) {
    return TableWriteLock.isHeldByThisThread(log);
  }

  private static <T> T retry(Duration timeout, TableRef table, Supplier<T> attempt)
      throws InterruptedException {
    long firstConflictNanos = 0;
    for (int conflictCount = 0; ; conflictCount++) {
      Cancellation.checkCurrent();
      try {
        return attempt.get();
      } catch (DeltaConcurrentModificationException conflict) {
        firstConflictNanos = conflictCount == 0 ? System.nanoTime() : firstConflictNanos;
        if (System.nanoTime() - firstConflictNanos >= timeout.toNanos()) {
          throw DataErrors.tooManyConflicts(table.name(), timeout, conflict);
        }
        long limit = Math.min(MAX_BACKOFF_MILLIS, 20L << Math.min(conflictCount, 10));
        Thread.sleep(ThreadLocalRandom.current().nextLong(limit));
      }
    }
  }
}
