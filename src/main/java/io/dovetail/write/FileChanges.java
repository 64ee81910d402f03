package io.dovetail.write;

import io.dovetail.parquet.RowChunk;
import io.dovetail.storage.Address;
import java.util.Collections;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** The changes of an update, a file at a time and, within a file, a chunk at a time. */
final class FileChanges {
  private final Iterator<InternalRow> rows;
  private final RowChecks constraints;
  private final RowChunk chunk = new RowChunk();
  private final int[] positions = new int[RowChunk.MAX_ROWS];
  private @Nullable PendingChanges replayedFrom;
  private Iterator<UnsafeRow> replayed = Collections.emptyIterator();

  /** The row that has been read and not yet taken. */
  private @Nullable UnsafeRow ahead;

  private long fileStart;
  private long count;

  FileChanges(Iterator<InternalRow> rows, RowChecks constraints) {
    this.rows = rows;
    this.constraints = constraints;
  }

  /** Moves on from a file whose changes have all been taken. Returns false after the last. */
  boolean nextFile() {
    ahead = ahead == null ? read() : ahead;
    if (ahead == null) {
      return false;
    }
    fileStart = Address.getFileStart(address(ahead));
    return true;
  }

  /** The address of the current file's first row. */
  long fileStart() {
    return fileStart;
  }

  /** Takes more changes of the current file. Returns false if it has none left. */
  boolean nextChunk() {
    chunk.clear();
    if (replayed.hasNext()) {
      takeReplayed();
    } else {
      endReplay();
      takeNew();
    }
    return chunk.size() > 0;
  }

  /** Spark cannot take that memory for other changes, or for the sort of moved rows. */
  private void endReplay() {
    if (replayedFrom != null) {
      replayedFrom.close();
      replayedFrom = null;
      replayed = Collections.emptyIterator();
    }
  }

  private void takeReplayed() {
    while (!chunk.isFull() && replayed.hasNext()) {
      take(replayed.next());
    }
  }

  private void takeNew() {
    UnsafeRow change = ahead;
    while (change != null
        && !chunk.isFull()
        && Address.getFileStart(address(change)) == fileStart) {
      take(change);
      change = read();
    }
    ahead = change;
    count += chunk.size();
  }

  private void take(UnsafeRow change) {
    positions[chunk.size()] = Address.getPosition(address(change));
    chunk.add(change);
  }

  private @Nullable UnsafeRow read() {
    if (!rows.hasNext()) {
      return null;
    }
    UnsafeRow change = (UnsafeRow) rows.next();
    constraints.check(change);
    return change;
  }

  private static long address(UnsafeRow change) {
    return change.getLong(change.numFields() - 1);
  }

  /** The changes that were taken last. */
  RowChunk chunk() {
    return chunk;
  }

  /** The position of the stored row that one of them is for. */
  int position(int change) {
    return positions[change];
  }

  /** Where the changes to adjacent rows end, from one of the chunk on. */
  int endOfRun(int from) {
    int end = from + 1;
    while (end < chunk.size() && positions[end] == positions[end - 1] + 1) {
      end++;
    }
    return end;
  }

  /** Puts changes that were taken back in front of the rest, and closes them after the last. */
  void replay(PendingChanges taken) {
    replayedFrom = taken;
    replayed = taken.rows();
  }

  /** How many changes have been read. */
  long count() {
    return count;
  }
}
