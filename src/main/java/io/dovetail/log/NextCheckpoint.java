package io.dovetail.log;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.dovetail.compat.Scala;
import io.dovetail.shim.DeltaShims;
import io.dovetail.storage.LocalFiles;
import io.dovetail.table.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.actions.InMemoryLogReplay;
import org.apache.spark.sql.delta.actions.RemoveFile;
import org.apache.spark.sql.delta.util.FileNames;

/**
 * Makes a snapshot's checkpoint from the one before and the commits since. Only those commits are
 * held in memory: the older files and tombstones stream through.
 */
final class NextCheckpoint {
  private final Snapshot snapshot;
  private final DeltaLog log;
  private final Configuration conf;
  private final long tombstonesExpire;
  private final InMemoryLogReplay replay;
  private long rows;
  private long files;
  private long bytes;
  private boolean lacksStatistics;

  /** Takes all that needs the session, so that writing can outlast it. */
  NextCheckpoint(Snapshot snapshot) {
    this.snapshot = snapshot;
    this.log = snapshot.deltaLog();
    this.conf = log.newDeltaHadoopConf();
    this.tombstonesExpire = snapshot.minFileRetentionTimestamp();
    this.replay = DeltaShims.createLogReplay(snapshot, tombstonesExpire);
  }

  /**
   * Returns false, and leaves nothing behind, if statistics are missing or the outcome is not borne
   * out by the snapshot's checksum.
   */
  boolean write() throws IOException {
    Path target = FileNames.checkpointFileSingular(log.logPath(), snapshot.version());
    Path draft = new Path(log.logPath(), "." + UUID.randomUUID() + ".tmp");
    FileSystem directory = target.getFileSystem(conf);
    try {
      try (ParquetWriter<InternalRow> out = CheckpointFile.create(draft, conf)) {
        writeRows(out);
      }
      if (LocalFiles.isPlainDisk(draft, conf) && Settings.isSyncEnabled(conf)) {
        LocalSync.syncPath(LocalFiles.toLocal(draft));
      }
      if (lacksStatistics
          || !snapshot
              .checksumOpt()
              .exists(sum -> sum.numFiles() == files && sum.tableSizeBytes() == bytes)
          || !directory.rename(draft, target)) {
        return false;
      }
    } finally {
      directory.delete(draft, /* recursive= */ false);
    }
    String pointer =
        JsonNodeFactory.instance
            .objectNode()
            .put("version", snapshot.version())
            .put("size", rows)
            .put("sizeInBytes", directory.getFileStatus(target).getLen())
            .put("numOfAddFiles", files)
            .toString();
    writePointer(directory, pointer);
    return true;
  }

  /** Delta Kernel fails on a truncated {@code _last_checkpoint}, and not on a missing one. */
  private void writePointer(FileSystem fileSystem, String json) throws IOException {
    Path target = log.LAST_CHECKPOINT();
    boolean isAtomic = !log.store().isPartialWriteVisible(target, conf);
    Path written =
        isAtomic
            ? target
            : new Path(log.logPath(), "." + target.getName() + "." + UUID.randomUUID() + ".tmp");
    log.store()
        .write(written, Scala.iterator(List.of(json).iterator()), /* overwrite= */ true, conf);
    if (!isAtomic) {
      fileSystem.delete(target, /* recursive= */ false);
      if (!fileSystem.rename(written, target)) {
        fileSystem.delete(written, /* recursive= */ false);
      }
    }
  }

  private void writeRows(ParquetWriter<InternalRow> out) throws IOException {
    List<Action> tail = FileList.commitsSinceCheckpoint(snapshot, conf);
    Set<ActionRows.FileId> superseded = new HashSet<>();
    for (Action action : tail) {
      if (action instanceof AddFile || action instanceof RemoveFile) {
        superseded.add(ActionRows.fileId((FileAction) action));
      }
    }
    ActionRows convert = new ActionRows();
    List<Action> replayed = new ArrayList<>();
    CheckpointFile.read(
        snapshot,
        conf,
        row -> {
          if (!ActionRows.isAdd(row) && !ActionRows.isRemove(row)) {
            replayed.add(convert.toAction(row));
          } else if ((ActionRows.isAdd(row) || ActionRows.removedAt(row) > tombstonesExpire)
              && !superseded.contains(ActionRows.fileId(row))) {
            append(out, row);
          }
        });
    replayed.addAll(tail);
    replay.append(snapshot.version(), Scala.iterator(replayed.iterator()));
    for (var actions = replay.checkpoint(); actions.hasNext(); ) {
      append(out, convert.toRow(actions.next()));
    }
  }

  private void append(ParquetWriter<InternalRow> out, InternalRow row) throws IOException {
    out.write(row);
    rows++;
    if (ActionRows.isAdd(row)) {
      files++;
      bytes += ActionRows.addedBytes(row);
      lacksStatistics |= ActionRows.lacksStatistics(row);
    }
  }
}
