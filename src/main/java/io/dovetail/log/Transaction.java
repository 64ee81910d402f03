package io.dovetail.log;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import io.dovetail.runtime.Metrics;
import io.dovetail.shim.DeltaShims;
import io.dovetail.table.DataErrors;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.delta.actions.SetTransaction;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * One attempt at one commit. It counts as having read the whole table, so it fails if anyone else
 * changed a row since its snapshot: statements are serializable.
 */
public final class Transaction {
  private final OptimisticTransaction delta;
  private final SparkSession spark;
  private final TableRef ref;
  private @Nullable TableState state;

  private Transaction(SparkSession spark, TableRef ref, OptimisticTransaction delta) {
    this.spark = spark;
    this.ref = ref;
    this.delta = delta;
  }

  /** Runs the body on the given snapshot. Scans of the table inside it see that snapshot. */
  public static <T> T run(
      SparkSession spark, TableRef ref, Snapshot snapshot, Function<Transaction, T> body) {
    OptimisticTransaction delta = LeanTransaction.begin(ref, snapshot);
    return OptimisticTransaction.withActive(
        delta,
        /* overrideExistingTransaction= */ false,
        () -> {
          recordWholeRead(delta);
          return body.apply(new Transaction(spark, ref, delta));
        });
  }

  /** Makes a transaction conflict with any commit that adds or removes a file. */
  public static void recordWholeRead(OptimisticTransaction delta) {
    if (delta instanceof LeanTransaction ours && ours.hasReadWholeTable()) {
      return;
    }
    delta.readWholeTable();
    // Delta looks for removed files only among those that it is told of.
    delta.trackFilesRead(seq(liveFiles(delta)));
  }

  /** The files of a transaction's snapshot. */
  public static List<AddFile> liveFiles(OptimisticTransaction delta) {
    return FileList.of(delta.snapshot(), delta.catalogTable()).entries().stream()
        .map(FileList.Entry::action)
        .toList();
  }

  public TableState state() {
    if (state == null) {
      state = TableState.of(spark, ref, delta.snapshot());
    }
    return state;
  }

  /** Records the token with the commit. Returns false if the batch has been applied before. */
  public boolean claim(ReplayToken token) {
    if (lastVersion(token.appId()) >= token.version()) {
      return false;
    }
    delta.updateSetTransaction(
        token.appId(), token.version(), Scala.some(System.currentTimeMillis()));
    return true;
  }

  /** Delta would rebuild the table's whole state for this. Its checksum usually has the answer. */
  private long lastVersion(String appId) {
    Optional<Seq<SetTransaction>> known =
        Scala.optional(delta.snapshot().checksumOpt())
            .flatMap(checksum -> Scala.optional(checksum.setTransactions()));
    if (known.isEmpty()) {
      return delta.txnVersion(appId);
    }
    delta.readTxn().append(appId);
    return list(known.get()).stream()
        .filter(writer -> writer.appId().equals(appId))
        .mapToLong(SetTransaction::version)
        .max()
        .orElse(-1);
  }

  /**
   * Commits the actions.
   *
   * @param metrics what DESCRIBE HISTORY shows
   */
  public void commit(
      List<Action> actions, DeltaOperations.Operation operation, Map<String, Long> metrics) {
    delta.registerSQLMetrics(spark, Metrics.of(metrics));
    checkNotDropped();
    Cancellation.checkCurrent();
    try {
      long version = delta.commit(seq(actions), operation);
      state().fileList().committed(ref.log().unsafeVolatileSnapshot(), version, actions);
    } catch (Exception failure) {
      if (!isCommitted(failure)) {
        throw failure;
      }
    }
  }

  /** Delta would add the commit to the log of whatever table is now at the path. */
  private void checkNotDropped() {
    Snapshot read = delta.snapshot();
    if (!read.logSegment().deltas().lastOption().exists(this::isUnchanged)
        && !ref.refresh().metadata().id().equals(read.metadata().id())) {
      throw DataErrors.dropped(ref.name());
    }
  }

  private boolean isUnchanged(FileStatus entry) {
    try {
      FileStatus now =
          state().files().storage().fileSystem(entry.getPath()).getFileStatus(entry.getPath());
      return now.getLen() == entry.getLen()
          && now.getModificationTime() == entry.getModificationTime();
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * A commit can succeed and its response be lost. Running the statement again would apply it
   * twice.
   */
  private boolean isCommitted(Exception failure) {
    boolean interrupted = Thread.interrupted();
    try {
      var commits =
          DeltaShims.readCommits(
              ref.log(), delta.readVersion() + 1, Long.MAX_VALUE, ref.catalogTable());
      while (commits.hasNext()) {
        if (commits
            .next()
            ._2()
            .exists(action ->
                action instanceof CommitInfo info && info.txnId().contains(delta.txnId()))) {
          ref.refresh();
          return true;
        }
      }
      return false;
    } catch (Exception unknown) {
      unknown.addSuppressed(failure);
      throw DataErrors.unknownOutcome(ref.name(), unknown);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
