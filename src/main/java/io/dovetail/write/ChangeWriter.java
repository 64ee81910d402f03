package io.dovetail.write;

import static java.util.Objects.requireNonNull;

import io.dovetail.parquet.RowChunk;
import io.dovetail.storage.DataFile;
import io.dovetail.write.WriteResult.Count;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Every change of one task to a table's rows passes through here, a chunk or a file at a time and
 * one file group after another. Unless the task prepares its commit, closing deletes its files.
 */
final class ChangeWriter implements Closeable {
  private final TaskOutput output;
  private @Nullable RollingFileWriter insertions;
  private @Nullable RowUpdater updater;

  ChangeWriter(WriteContext context) throws IOException {
    output = new TaskOutput(context);
  }

  WriteContext getContext() {
    return output.getContext();
  }

  void addCount(Count kind, long amount) {
    output.getResult().addCount(kind, amount);
  }

  /** Ends the previous file group. New rows then go to files that are tagged with the bucket. */
  void startFileGroup(int fileGroup, int bucket) throws IOException {
    finishFileGroup();
    if (fileGroup != ChangeRowLayout.ANY_FILE_GROUP) {
      output.getResult().claimFileGroup(fileGroup);
    }
    insertions = new RollingFileWriter(output, bucket);
  }

  /** Appends rows that follow the earlier ones in the table's order. */
  void insertRows(RowChunk rows) throws IOException {
    requireNonNull(insertions).write(rows);
  }

  void insertRows(ColumnarBatch rows, int maxRowBytes) throws IOException {
    requireNonNull(insertions).write(rows, maxRowBytes);
  }

  /** Deletes rows of a file. A file is given to this or to {@link #updateRows} at most once. */
  void deleteRows(DataFile file, RoaringBitmap positions) throws IOException {
    output.delete(file, positions);
  }

  /**
   * Applies all changes to the current file of {@code changes}.
   *
   * @param assigned the table's column for each new value; the same in each call
   */
  void updateRows(DataFile file, FileChanges changes, List<Integer> assigned) throws IOException {
    if (updater == null) {
      updater = new RowUpdater(this, output, assigned);
    }
    updater.updateFile(file, changes);
  }

  /** Closes all files, and describes them for the commit. */
  WriteResult prepareCommit() throws IOException {
    finishFileGroup();
    return output.finish();
  }

  private void finishFileGroup() throws IOException {
    if (updater != null) {
      updater.flushMovedRows();
    }
    if (insertions != null) {
      insertions.finish();
    }
  }

  @Override
  public void close() throws IOException {
    output.close();
  }
}
