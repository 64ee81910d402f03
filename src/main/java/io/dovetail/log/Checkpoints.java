package io.dovetail.log;

import com.google.common.util.concurrent.Futures;
import io.dovetail.compat.Scala;
import io.dovetail.shim.DeltaShims;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.CommittedTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.util.ShutdownHookManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.runtime.BoxedUnit;

/**
 * Writes Delta's checkpoints on a daemon thread, so that no statement waits for one. A checkpoint
 * that is lost to a failure or a kill costs only reading time until the next.
 */
public final class Checkpoints {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);

  private static final int FILES_PER_TASK = 20_000;

  /** Counts tombstones too. In a checkpoint, this is up to about 60,000 actions. */
  private static final long LOG_BYTES_PER_TASK = 1L << 20;

  private static final long EXIT_WAIT_SECONDS = 10;
  private static final ExecutorService WORKER =
      Executors.newSingleThreadExecutor(Daemons.named("dovetail-checkpoints"));
  private static final Set<Path> WAITING = ConcurrentHashMap.newKeySet();

  static {
    // Otherwise a table that is written by jobs of one statement would never get a checkpoint.
    ShutdownHookManager.addShutdownHook(
        ShutdownHookManager.DEFAULT_SHUTDOWN_PRIORITY(), Checkpoints::finishBeforeExit);
  }

  private Checkpoints() {}

  /** Returns once every checkpoint that is due has been written. */
  public static void awaitIdle() {
    if (!WAITING.isEmpty()) {
      Futures.getUnchecked(WORKER.submit(() -> {}));
    }
  }

  /** Starts the checkpoint that a commit calls for. */
  static void start(SparkSession spark, CommittedTransaction commit) {
    Snapshot snapshot = commit.postCommitSnapshot();
    Optional<NextCheckpoint> onDriver =
        Optional.of(snapshot).filter(CheckpointFile::suits).map(NextCheckpoint::new);
    SparkSession own = spark.cloneSession();
    if (WAITING.add(commit.deltaLog().dataPath())) {
      WORKER.execute(() -> write(own, commit, onDriver));
    }
  }

  private static void write(
      SparkSession spark, CommittedTransaction commit, Optional<NextCheckpoint> onDriver) {
    try {
      SparkSession.setActiveSession(spark);
      if (onDriver.filter(Checkpoints::tryToWrite).isPresent()) {
        commit.deltaLog().doLogCleanup(commit.postCommitSnapshot(), commit.catalogTable());
      } else {
        writeWithJobs(spark, commit);
      }
    } catch (Exception e) {
      if (!spark.sparkContext().isStopped()) {
        LOG.warn("Could not checkpoint {}", commit.deltaLog().dataPath(), e);
      }
    } finally {
      SparkSession.clearActiveSession();
      WAITING.remove(commit.deltaLog().dataPath());
    }
  }

  private static boolean tryToWrite(NextCheckpoint checkpoint) {
    try {
      return checkpoint.write();
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not write a checkpoint on the driver. Leaving it to Delta.", e);
      return false;
    }
  }

  private static void writeWithJobs(SparkSession spark, CommittedTransaction commit) {
    spark.sparkContext().setJobDescription("Checkpoint of " + commit.deltaLog().dataPath());
    // Asking the snapshot for its number of files would build its state, in Delta's 50 tasks.
    Snapshot snapshot = commit.postCommitSnapshot();
    long files = Scala.optional(snapshot.checksumOpt()).map(sum -> sum.numFiles()).orElse(0L);
    long tasks =
        1
            + Math.max(
                files / FILES_PER_TASK, CheckpointFile.sizes(snapshot).sum() / LOG_BYTES_PER_TASK);
    spark.conf().set(DeltaSQLConf.DELTA_SNAPSHOT_PARTITIONS().key(), tasks);
    DeltaShims.writeCheckpoint(snapshot, commit.catalogTable());
  }

  private static BoxedUnit finishBeforeExit() {
    try {
      WORKER.submit(() -> {}).get(EXIT_WAIT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      LOG.warn("Exiting before a checkpoint was written", e);
    }
    return BoxedUnit.UNIT;
  }
}
