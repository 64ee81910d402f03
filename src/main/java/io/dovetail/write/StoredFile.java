package io.dovetail.write;

import static java.util.Objects.requireNonNull;

import io.dovetail.index.KeyProbe;
import io.dovetail.index.Keys;
import io.dovetail.parquet.FileReader;
import io.dovetail.storage.DataFile;
import java.io.IOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One file of a file group, as a write searches it for ascending keys and marks its rows. */
final class StoredFile {
  private final DataFile file;
  private final ChangeWriter writer;
  private final FileReader index;
  private final RoaringBitmap marked = new RoaringBitmap();
  private @Nullable KeyProbe probe;

  /** The live rows of the last search: all of them, the position of each, and its key's index. */
  private RoaringBitmap live = new RoaringBitmap();

  private int[] positions = new int[0];
  private int[] keyIndexes = new int[0];

  StoredFile(DataFile file, ChangeWriter writer, FileReader index) {
    this.file = file;
    this.writer = writer;
    this.index = index;
  }

  /** Marks a row, before any key is searched for. Returns false if it was marked already. */
  boolean mark(int position) {
    return marked.checkedAdd(position);
  }

  /**
   * Finds the live rows whose first {@code width} index columns equal one of the keys.
   *
   * @param counts for each key, raised by its rows. Only a writer without the extension leaves more
   *     than one.
   */
  void find(Keys keys, int width, int[] counts) throws IOException {
    if (probe == null) {
      writer.addCount(WriteResult.Count.FILES_PROBED, 1);
      probe = new KeyProbe(index, file, marked);
    }
    live = probe.findRows(keys, width);
    positions = live.toArray();
    keyIndexes = probe.getKeyIndexes(positions);
    countEach(keyIndexes, counts);
  }

  /** On its own, so that the compiler does not take the whole search for one hot loop. */
  private static void countEach(int[] keyIndexes, int[] counts) {
    for (int keyIndex : keyIndexes) {
      counts[keyIndex]++;
    }
  }

  /** Notes the keys of the last search that a stored row supersedes. */
  void addSupersededKeys(Keys keys, MergeFunction mergeFunction, BitSet superseded)
      throws IOException {
    for (int i = 0; i < positions.length; i++) {
      if (!mergeFunction.acceptsIncoming(
          requireNonNull(probe).compareLastColumn(positions[i], keys, keyIndexes[i]))) {
        superseded.set(keyIndexes[i]);
      }
    }
  }

  /** Marks the rows of the last search, but for those whose key is superseded. */
  void markFound(BitSet superseded) {
    for (int i = 0; !superseded.isEmpty() && i < positions.length; i++) {
      if (superseded.get(keyIndexes[i])) {
        live.remove(positions[i]);
      }
    }
    marked.or(live);
  }

  void finish() throws IOException {
    writer.deleteRows(file, marked);
  }
}
