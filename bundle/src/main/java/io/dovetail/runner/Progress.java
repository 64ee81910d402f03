package io.dovetail.runner;

import io.dovetail.compat.Scala;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkStageInfo;
import org.apache.spark.SparkStatusTracker;

/** On a terminal, a line that shows the time and the tasks of a statement that takes a while. */
final class Progress {
  private static final String ERASE_LINE = "\r\033[K";

  private final SparkStatusTracker tracker;
  private final PrintStream terminal;

  Progress(SparkContext context, PrintStream terminal) {
    this.tracker = context.statusTracker();
    this.terminal = terminal;
  }

  <T> T during(Supplier<T> work) {
    // The launch script sets this. Java cannot tell whether one stream is a terminal.
    if (!Boolean.getBoolean("dovetail.terminal.stderr")) {
      return work.get();
    }
    CountDownLatch done = new CountDownLatch(1);
    CompletableFuture<Void> display =
        CompletableFuture.runAsync(() -> display(done), task -> new Thread(task).start());
    try {
      return work.get();
    } finally {
      done.countDown();
      display.join();
    }
  }

  private void display(CountDownLatch done) {
    long start = System.nanoTime();
    try {
      for (long wait = 1000; !done.await(wait, TimeUnit.MILLISECONDS); wait = 250) {
        long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
        terminal.print(ERASE_LINE + "running for " + seconds + " s" + tasks());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    terminal.print(ERASE_LINE);
  }

  private String tasks() {
    List<SparkStageInfo> stages =
        Arrays.stream(tracker.getActiveStageIds())
            .mapToObj(id -> Scala.optional(tracker.getStageInfo(id)))
            .flatMap(Optional::stream)
            .toList();
    int finished = stages.stream().mapToInt(SparkStageInfo::numCompletedTasks).sum();
    int all = stages.stream().mapToInt(SparkStageInfo::numTasks).sum();
    return stages.isEmpty() ? "" : ", " + finished + " of " + all + " tasks done";
  }
}
