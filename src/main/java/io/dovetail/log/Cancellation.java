package io.dovetail.log;

import static io.dovetail.compat.Scala.list;

import com.google.common.base.Throwables;
import io.dovetail.compat.Scala;
import io.dovetail.table.DataErrors;
import io.dovetail.table.DovetailException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.jspecify.annotations.Nullable;

/**
 * Joins Spark's two ways to cancel a write. Spark cancels only jobs, which a statement lacks while
 * it waits for a lock or writes on the driver; and an interrupt stops only the thread, whose jobs
 * would run on.
 */
public final class Cancellation {
  private static final String JOB_GROUP = "spark.jobGroup.id";
  private static final ThreadLocal<@Nullable Cancellation> CURRENT = new ThreadLocal<>();
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, Daemons.named("dovetail-lock-timeout"));

  static {
    TIMER.setRemoveOnCancelPolicy(true);
  }

  /** A wait that an interrupt ends. */
  interface Wait {
    void run() throws InterruptedException;
  }

  private final SparkContext context;
  private final String table;
  private final Thread thread = Thread.currentThread();
  private final @Nullable String group;
  private final List<String> tags;
  private boolean waiting;
  private boolean timedOut;
  private @Nullable String cancelledScope;

  private Cancellation(SparkContext context, String table) {
    this.context = context;
    this.table = table;
    this.group = context.getLocalProperty(JOB_GROUP);
    this.tags = list(context.getJobTags());
  }

  /** Runs a statement that obeys cancellation. An interrupt cancels the jobs that it began. */
  public static <T> T runStatement(
      SparkContext context, String table, Function<Cancellation, T> statement) {
    Cancellation outer = CURRENT.get();
    if (outer != null) {
      return statement.apply(outer);
    }
    Cancellation cancellation = new Cancellation(context, table);
    Set<Cancellation> subscribers = CancellationEvents.getSubscribers(context);
    String tag = "dovetail-write-" + UUID.randomUUID();
    subscribers.add(cancellation);
    CURRENT.set(cancellation);
    context.addJobTag(tag);
    try {
      String group = cancellation.group;
      if (group != null && context.dagScheduler().cancelledJobGroups().contains(group)) {
        cancellation.cancelIfInGroup(group);
      }
      cancellation.check();
      return statement.apply(cancellation);
    } catch (Exception failure) {
      if (!context.isStopped() && isInterrupt(failure)) {
        context.cancelJobsWithTag(tag);
      }
      throw failure;
    } finally {
      context.removeJobTag(tag);
      CURRENT.remove();
      subscribers.remove(cancellation);
    }
  }

  /** Fails if the statement on this thread has been cancelled. */
  public static void checkCurrent() {
    Cancellation current = CURRENT.get();
    if (current != null) {
      current.check();
    }
  }

  /** Whether the failure comes of an interrupt, however it is wrapped. */
  public static boolean isInterrupt(Exception failure) {
    return Throwables.getCausalChain(failure).stream()
        .anyMatch(InterruptedException.class::isInstance);
  }

  /** Waits, until the statement is cancelled or the timeout passes at the latest. */
  void await(Duration timeout, Wait wait) throws InterruptedException {
    startWaiting();
    Future<?> timer = TIMER.schedule(this::expireWait, timeout.toMillis(), TimeUnit.MILLISECONDS);
    try {
      wait.run();
    } finally {
      timer.cancel(/* mayInterruptIfRunning= */ false);
      stopWaiting(timeout);
    }
  }

  private synchronized void startWaiting() {
    check();
    waiting = true;
    timedOut = false;
  }

  private synchronized void stopWaiting(Duration timeout) {
    waiting = false;
    if (timedOut || cancelledScope != null) {
      // The interrupt was ours, and may have come just after the wait ended.
      Thread.interrupted();
      check();
      throw DataErrors.lockTimeout(table, timeout);
    }
  }

  private synchronized void expireWait() {
    if (waiting) {
      timedOut = true;
      thread.interrupt();
    }
  }

  private synchronized void check() {
    if (cancelledScope == null) {
      return;
    }
    DovetailException failure = DataErrors.cancelled(table, cancelledScope);
    // Stopping a stream cancels its job group. Spark tells that from a failure by this type.
    throw context.getLocalProperty(StreamExecution.QUERY_ID_KEY()) == null
        ? failure
        : Scala.raise(new InterruptedException(failure.getMessage()));
  }

  void cancelIfInGroup(String groupId) {
    if (groupId.equals(group)) {
      cancel("the job group " + groupId);
    }
  }

  void cancelIfTagged(String tag) {
    if (tags.contains(tag)) {
      cancel("the job tag " + tag);
    }
  }

  synchronized void cancel(String scope) {
    cancelledScope = scope;
    if (waiting) {
      thread.interrupt();
    }
  }
}
