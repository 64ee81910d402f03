package io.dovetail.storage;

import java.io.Serializable;
import java.net.URI;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * What a task needs to know of a live file.
 *
 * @param rows the physical row count, deleted rows included, or {@link #UNKNOWN_ROWS}
 * @param bucket {@link #FOREIGN} if the file is not in the table's layout
 * @param maxRowBytes an upper bound on the size of a row in memory, or {@link #UNKNOWN_SIZE}
 */
public record DataFile(
    URI uri,
    long bytes,
    long modified,
    long rows,
    int bucket,
    int maxRowBytes,
    @Nullable DeletionVectorDescriptor deletionVector)
    implements Serializable {
  public static final int FOREIGN = -1;
  public static final long UNKNOWN_ROWS = -1;
  public static final int UNKNOWN_SIZE = -1;
  private static final int SMALL_BYTES = 4 << 20;
  private static final int TAIL_BYTES = 512 << 10;

  public Path path() {
    return new Path(uri);
  }

  public boolean isLocal() {
    return "file".equals(uri.getScheme());
  }

  /** Whether it is a remote file so small that one request is best for all of it. */
  public boolean isFetchedWhole() {
    return !isLocal() && bytes <= SMALL_BYTES;
  }

  /** How much of its end a reader fetches at once, and holds while it is open. */
  public long tailBytes() {
    if (isLocal()) {
      return 0;
    }
    return isFetchedWhole() ? bytes : TAIL_BYTES;
  }

  public boolean isForeign() {
    return bucket == FOREIGN;
  }

  public long deletedRows() {
    return deletionVector == null ? 0 : deletionVector.cardinality();
  }

  /** A guess if the file came without statistics. */
  public long liveRows() {
    return rows == UNKNOWN_ROWS ? bytes / 16 : rows - deletedRows();
  }

  /** The size of the largest row if that is known, and otherwise the mean size of a stored row. */
  public long estimateMaxRowBytes() {
    return maxRowBytes == UNKNOWN_SIZE
        ? bytes / Math.max(1, liveRows() + deletedRows())
        : maxRowBytes;
  }

  /** Names the file's content, for caches. */
  public String identity() {
    return uri + "#" + bytes + "#" + modified;
  }
}
