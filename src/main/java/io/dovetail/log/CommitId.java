package io.dovetail.log;

import io.dovetail.compat.Scala;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.delta.util.FileNames;
import scala.Option;

/**
 * Tells two commits with one version number apart, as when a table's directory has been replaced by
 * a copy that was written to separately.
 *
 * @param transactionId from the version's checksum, if it has one
 */
record CommitId(long version, long length, long modificationTime, Optional<String> transactionId) {
  /** Empty if the log no longer holds the commit of the snapshot's version. */
  static Optional<CommitId> of(Snapshot snapshot) {

    return findStatus(snapshot, snapshot.version())
        .map(status ->
            new CommitId(
                snapshot.version(),
                status.getLen(),
                status.getModificationTime(),
                findTransactionId(snapshot)));
  }

  /** Whether the snapshot is at this commit or descends from it. */
  boolean isInHistoryOf(Snapshot snapshot) {
    Optional<String> latest = findTransactionId(snapshot);
    if (version == snapshot.version() && transactionId.isPresent() && latest.isPresent()) {
      return transactionId.equals(latest);
    }
    return version <= snapshot.version()
        && findStatus(snapshot, version)
            .filter(status ->
                status.getLen() == length
                    && (status.getModificationTime() == modificationTime
                        || hasSameTransactionId(snapshot.deltaLog(), status)))
            .isPresent();
  }

  /** Some stores give a listing and a status call modification times of different precision. */
  private boolean hasSameTransactionId(DeltaLog log, FileStatus commit) {
    return transactionId.isPresent()
        && log.store()
            .read(commit, log.newDeltaHadoopConf())
            .headOption()
            .exists(line ->
                Action.fromJson(line) instanceof CommitInfo info
                    && info.txnId().contains(transactionId.get()));
  }

  private static Optional<String> findTransactionId(Snapshot snapshot) {
    return Scala.optional(snapshot.checksumOpt())
        .flatMap(checksum -> Scala.optional(checksum.txnId()));
  }

  private static Optional<FileStatus> findStatus(Snapshot snapshot, long version) {
    var commits = snapshot.logSegment().deltas();
    Option<FileStatus> listed =
        commits.findLast(
            status -> FileNames.isDeltaFile(status) && FileNames.deltaVersion(status) == version);
    if (listed.isDefined() || version < 0) {
      return Scala.optional(listed);
    }
    DeltaLog log = snapshot.deltaLog();
    Path path = FileNames.unsafeDeltaFile(log.logPath(), version);
    try {
      return Optional.of(path.getFileSystem(log.newDeltaHadoopConf()).getFileStatus(path));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
