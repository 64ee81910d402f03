package io.dovetail.log;

import io.dovetail.storage.DataFile;
import io.dovetail.storage.ReadErrors;
import io.dovetail.storage.Storage;
import io.dovetail.storage.TableFiles;
import io.dovetail.table.ColumnTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.Metadata;
import org.jspecify.annotations.Nullable;

/** One version of a column table: its definition and live files. Equal when they are the same. */
public final class TableState {
  private final TableRef ref;
  private final Snapshot snapshot;
  private final Metadata metadata;
  private final FileList list;
  private final TableFiles files;
  private final ReadErrors.Tolerance tolerance;

  private TableState(
      TableRef ref, Snapshot snapshot, Metadata metadata, FileList list, TableFiles files) {
    this(ref, snapshot, metadata, list, files, ReadErrors.Tolerance.NONE);
  }

  private TableState(
      TableRef ref,
      Snapshot snapshot,
      Metadata metadata,
      FileList list,
      TableFiles files,
      ReadErrors.Tolerance tolerance) {
    this.tolerance = tolerance;
    this.metadata = metadata;
    this.ref = ref;
    this.snapshot = snapshot;
    this.list = list;
    this.files = files;
  }

  public static TableState of(SparkSession spark, TableRef ref, Snapshot snapshot) {
    return of(Storage.of(spark, ref.log()), ref, snapshot);
  }

  /** Empty if a writer without the extension has left options that do not fit the columns. */
  public static Optional<TableState> parseIfValid(
      SparkSession spark, TableRef ref, Snapshot snapshot) {
    return ColumnTable.parseIfValid(ref.name(), snapshot.metadata())
        .map(table -> of(table, Storage.of(spark, ref.log()), ref, snapshot));
  }

  /** The newest version that this JVM knows of, without asking the file system. */
  public TableState latestKnown() {
    return of(files.storage(), ref, ref.log().unsafeVolatileSnapshot());
  }

  private static TableState of(Storage storage, TableRef ref, Snapshot snapshot) {
    return of(ColumnTable.of(ref.name(), snapshot.metadata()), storage, ref, snapshot);
  }

  private static TableState of(
      ColumnTable table, Storage storage, TableRef ref, Snapshot snapshot) {
    FileList list = FileList.of(snapshot, ref.catalogTable());
    String layout = table.layout();
    List<DataFile> files = new ArrayList<>();
    for (FileList.Entry entry : list.entries()) {
      AddFile file = entry.action();
      files.add(
          new DataFile(
              entry.uri(),
              file.size(),
              file.modificationTime(),
              entry.rows(),
              entry.rows() == DataFile.UNKNOWN_ROWS
                  ? DataFile.FOREIGN
                  : FileTags.bucket(file, layout, table.buckets()),
              FileTags.getMaxRowBytes(file),
              file.deletionVector()));
    }
    return new TableState(
        ref, snapshot, snapshot.metadata(), list, TableFiles.of(table, storage, files));
  }

  /** A table that is being created, or is replacing the one in the snapshot. */
  public static TableState empty(
      SparkSession spark, TableRef ref, Snapshot snapshot, Metadata metadata) {
    TableFiles none =
        TableFiles.of(
            ColumnTable.of(ref.name(), metadata), Storage.of(spark, ref.log()), List.of());
    return new TableState(ref, snapshot, metadata, FileList.empty(snapshot), none);
  }

  public Metadata metadata() {
    return metadata;
  }

  /** This version with only some of its files. Addresses are those of the smaller set. */
  public TableState only(Collection<DataFile> some) {
    return new TableState(
        ref, snapshot, metadata, list, TableFiles.of(table(), files.storage(), some));
  }

  /** This version for a query. A write or a compaction that skipped a file would lose its rows. */
  public TableState withTolerance(ReadErrors.Tolerance skipped) {
    return new TableState(ref, snapshot, metadata, list, files, skipped);
  }

  public ReadErrors.Tolerance getTolerance() {
    return tolerance;
  }

  public TableRef ref() {
    return ref;
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  public ColumnTable table() {
    return files.table();
  }

  public TableFiles files() {
    return files;
  }

  public AddFile action(DataFile file) {
    return list.action(file.uri());
  }

  FileList fileList() {
    return list;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof TableState that
            && snapshot.version() == that.snapshot.version()
            && snapshot.metadata().id().equals(that.snapshot.metadata().id())
            && ref.log().dataPath().equals(that.ref.log().dataPath())
            && tolerance.equals(that.tolerance)
            && files.fileGroups().equals(that.files.fileGroups()));
  }

  @Override
  public int hashCode() {
    return Objects.hash(snapshot.metadata().id(), snapshot.version());
  }

  @Override
  public String toString() {
    return ref.name() + "@v" + snapshot.version();
  }
}
