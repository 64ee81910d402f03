package io.dovetail.index;

import io.dovetail.parquet.FileReader;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.DeletionVectors;
import java.io.IOException;
import org.roaringbitmap.RoaringBitmap;

/** Finds the live rows of one sorted file that have some keys. Keys ascend from call to call. */
public final class KeyProbe {
  private final KeyCursor cursor;
  private final RoaringBitmap deleted;
  private KeyHits hits = new KeyHits();

  /**
   * Opens a probe.
   *
   * @param index reads the table's index columns
   * @param excluded positions to treat as deleted, beside those in the file's deletion vector
   */
  public KeyProbe(FileReader index, DataFile file, RoaringBitmap excluded) throws IOException {
    RoaringBitmap stored = DeletionVectors.read(index.getStorage(), file);
    deleted = excluded.isEmpty() ? stored : RoaringBitmap.or(stored, excluded);
    cursor = new KeyCursor(index, file);
  }

  public KeyProbe(FileReader index, DataFile file) throws IOException {
    this(index, file, new RoaringBitmap());
  }

  /**
   * The positions of the live rows whose first {@code width} index columns equal one of the keys.
   */
  public RoaringBitmap findRows(Keys keys, int width) throws IOException {
    hits = cursor.find(keys, width);
    return hits.getLivePositions(deleted);
  }

  /** For each of some ascending positions that the last search found, the index of its key. */
  public int[] getKeyIndexes(int[] positions) {
    return hits.getKeyIndexes(positions);
  }

  /** Compares the last index column at a position with that of a key. */
  public int compareLastColumn(int position, Keys keys, int keyIndex) throws IOException {
    return cursor.compareLastColumn(position, keys, keyIndex);
  }
}
