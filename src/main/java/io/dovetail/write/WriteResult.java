package io.dovetail.write;

import com.google.common.base.Preconditions;
import io.dovetail.log.FileTags;
import io.dovetail.log.TableState;
import io.dovetail.parquet.FileStatistics;
import io.dovetail.parquet.ParquetFile;
import io.dovetail.shim.DeltaShims;
import io.dovetail.storage.DataFile;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.jspecify.annotations.Nullable;

/** What tasks did to a table's files, on its way to the commit. */
public final class WriteResult implements Serializable {
  /** What a write counts. */
  public enum Count {
    /** Rows written that replace no stored row. */
    INSERTED,
    /** Stored rows that a new row or new values replaced. */
    UPDATED,
    DELETED,
    /** Unchanged rows that were written again. */
    COPIED,
    FILES_PROBED
  }

  record NewFile(
      String name,
      long bytes,
      long modified,
      int bucket,
      int maxRowBytes,
      String statistics,
      @Nullable DeletionVectorDescriptor deletionVector)
      implements Serializable {}

  /** A stored file with its new deletion vector, or with none if it leaves the table. */
  record OldFile(DataFile file, @Nullable DeletionVectorDescriptor deletionVector)
      implements Serializable {}

  private final List<NewFile> added = new ArrayList<>();
  private final List<OldFile> changed = new ArrayList<>();
  private final long[] counts = new long[Count.values().length];
  private final BitSet fileGroups = new BitSet();

  void addFile(NewFile file) {
    added.add(file);
  }

  void setDeletionVector(DataFile file, @Nullable DeletionVectorDescriptor deletionVector) {
    changed.add(new OldFile(file, deletionVector));
  }

  public void removeFile(DataFile file) {
    setDeletionVector(file, null);
  }

  /** Two visits to one file group would not see each other's keys or deletions. */
  void claimFileGroup(int fileGroup) {
    Preconditions.checkState(
        !fileGroups.get(fileGroup), "File group %s was written twice", fileGroup);
    fileGroups.set(fileGroup);
  }

  @SuppressWarnings("EnumOrdinal")
  void addCount(Count kind, long amount) {
    counts[kind.ordinal()] += amount;
  }

  @SuppressWarnings("EnumOrdinal")
  public long getCount(Count kind) {
    return counts[kind.ordinal()];
  }

  void addTaskResult(WriteResult task) {
    task.fileGroups.stream().forEach(this::claimFileGroup);
    added.addAll(task.added);
    changed.addAll(task.changed);
    Arrays.setAll(counts, i -> counts[i] + task.counts[i]);
  }

  public boolean isEmpty() {
    return added.isEmpty() && changed.isEmpty();
  }

  public long getAddedFileCount() {
    return added.size();
  }

  public long getAddedBytes() {
    return added.stream().mapToLong(NewFile::bytes).sum();
  }

  public List<DataFile> getRemovedFiles() {
    return changed.stream().filter(old -> old.deletionVector() == null).map(OldFile::file).toList();
  }

  /** The files that stay, with more rows marked. */
  public List<DataFile> getFilesWithNewDeletions() {
    return changed.stream().filter(old -> old.deletionVector() != null).map(OldFile::file).toList();
  }

  /** The actions of a commit that changes rows. */
  public List<Action> toDataChangeActions(TableState state) {
    return buildActions(state, /* dataChange= */ true);
  }

  /** The actions of a commit that only moves rows, which streams skip. */
  public List<Action> toCompactionActions(TableState state) {
    return buildActions(state, /* dataChange= */ false);
  }

  private List<Action> buildActions(TableState state, boolean dataChange) {
    List<Action> actions = new ArrayList<>();
    long now = System.currentTimeMillis();
    for (OldFile old : changed) {
      AddFile file = state.action(old.file());
      if (old.deletionVector() == null) {
        actions.add(file.removeWithTimestamp(now, dataChange));
      } else {
        AddFile counted =
            old.file().rows() == DataFile.UNKNOWN_ROWS
                ? withRowCount(state, old.file())
                : DeltaShims.replaceStatistics(file, FileStatistics.markWideBounds(file.stats()));
        var pair = counted.removeRows(old.deletionVector(), /* updateStats= */ false, dataChange);
        actions.add(pair._1());
        actions.add(pair._2());
      }
    }
    for (NewFile file : added) {
      actions.add(
          DeltaShims.createAddFile(
              file.name(),
              file.bytes(),
              file.modified(),
              dataChange,
              file.statistics(),
              FileTags.of(state.table(), file.bucket(), file.maxRowBytes()),
              file.deletionVector()));
    }
    return actions;
  }

  /** The protocol demands a row count of a file with a deletion vector. */
  private static AddFile withRowCount(TableState state, DataFile file) {
    try (ParquetFile parquet = new ParquetFile(state.files().storage(), file)) {
      return DeltaShims.replaceStatistics(
          state.action(file),
          "{\"numRecords\":" + parquet.getReader().getRecordCount() + ",\"tightBounds\":false}");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
