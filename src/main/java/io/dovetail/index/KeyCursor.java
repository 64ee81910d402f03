package io.dovetail.index;

import static java.util.Objects.requireNonNull;

import io.dovetail.parquet.FileReader;
import io.dovetail.storage.DataFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Searches one sorted file for ascending keys. A search for one key reads a few of the file's
 * {@link KeyBlocks}, however large it is. Deleted rows are found like any other.
 */
public final class KeyCursor {
  private static final int STRIDE = PackedNumbers.GROUP;

  private final KeyBlocks blocks;
  private final long rows;
  private final PackedSearch search = new PackedSearch();
  private final KeyHits hits = new KeyHits();
  private int block;
  private int offset;

  /** The block at which the cursor stands; null before the first search and after the last row. */
  private @Nullable Keys current;

  /** Opens a cursor. The reader's columns are the table's index columns. */
  public KeyCursor(FileReader reader, DataFile file) throws IOException {
    this.blocks = new KeyBlocks(reader, file);
    this.rows = file.rows();
  }

  /**
   * Finds the rows whose first {@code width} columns equal some of the keys. The keys ascend, and
   * come after those of the last call. The result is valid until the next.
   */
  public KeyHits find(Keys keys, int width) throws IOException {
    hits.clear();
    for (int index = 0; index < keys.size() && block < blocks.getBlockCount(); index++) {
      if (current != null) {
        search.clear();
        index = current.searchPacked(keys, index, search);
        if (width == 1 && search.isUnique()) {
          addUniqueCandidates();
        } else {
          verifyCandidates(keys, width);
        }
      }
      if (index < keys.size()) {
        findKey(keys, index, width);
      }
    }
    return hits;
  }

  /** Each key is all in its first column, and has one row. A repeated key has passed that. */
  private void addUniqueCandidates() {
    int first = block * blocks.getRowsPerBlock();
    for (int i = 0; i < search.size(); i++) {
      int start = search.getStoredIndex(i);
      if (start >= offset) {
        offset = start + 1;
        hits.add(search.getKeyIndex(i), first + start, first + offset);
      }
    }
  }

  private void verifyCandidates(Keys keys, int width) throws IOException {
    for (int i = 0; i < search.size(); i++) {
      offset = Math.max(offset, search.getStoredIndex(i));
      findKey(keys, search.getKeyIndex(i), width);
    }
  }

  private void findKey(Keys keys, int index, int width) throws IOException {
    int order = current == null ? -1 : current.compare(offset, keys, index, width);
    if (order < 0) {
      advance(keys, index, width, 0);
      order = current == null ? 1 : current.compare(offset, keys, index, width);
    }
    if (order == 0) {
      int start = getPosition();
      skipEqualRows(keys, index, width);
      hits.add(index, start, getPosition());
    }
  }

  private void skipEqualRows(Keys keys, int index, int width) throws IOException {
    Keys stored = requireNonNull(current);
    if (offset + 1 < stored.size() && stored.compare(offset + 1, keys, index, width) > 0) {
      offset++;
    } else {
      advance(keys, index, width, 1);
    }
  }

  private int getPosition() {
    return (int) Math.min(rows, (long) block * blocks.getRowsPerBlock() + offset);
  }

  /** Compares the last index column at a position with that of a key. */
  public int compareLastColumn(int position, Keys keys, int index) throws IOException {
    int blockIndex = position / blocks.getRowsPerBlock();
    Keys stored = blockIndex == block && current != null ? current : blocks.getBlock(blockIndex);
    return stored.compareColumn(
        keys.getColumnCount() - 1, position % blocks.getRowsPerBlock(), keys, index);
  }

  /** Moves to the first row whose comparison with the key gives at least {@code bound}. */
  private void advance(Keys keys, int index, int width, int bound) throws IOException {
    if (current != null && advanceInBlock(current, keys, index, width, bound)) {
      return;
    }
    advanceBlock(keys, index, width, bound);
    if (current != null) {
      advanceInBlock(current, keys, index, width, bound);
    }
  }

  /** The first search halves the file. Later ones mostly end nearby, so their steps start small. */
  private void advanceBlock(Keys keys, int index, int width, int bound) throws IOException {
    int low = current == null ? block : block + 1;
    int high = blocks.getBlockCount();
    int step = current == null ? high : 0;
    current = null;
    while (low < high) {
      int probe = Math.min(low + step, (low + high) >>> 1);
      Keys stored = blocks.getBlock(probe);
      if (stored.compare(stored.size() - 1, keys, index, width) < bound) {
        low = probe + 1;
        step = Math.min(high, 2 * step + 1);
      } else {
        high = probe;
        current = stored;
        low = stored.compare(0, keys, index, width) < bound ? probe : low;
      }
    }
    block = high;
    offset = 0;
  }

  /**
   * Returns false if the row is in a later block. It steps over the first keys of groups, which lie
   * close together in memory, and then looks into one group.
   */
  private boolean advanceInBlock(Keys stored, Keys keys, int index, int width, int bound) {
    int lowGroup = offset / STRIDE + 1;
    int highGroup = (stored.size() + STRIDE - 1) / STRIDE;
    for (int step = 0; lowGroup < highGroup; ) {
      int probe = Math.min(lowGroup + step, (lowGroup + highGroup) >>> 1);
      if (stored.compare(probe * STRIDE, keys, index, width) < bound) {
        lowGroup = probe + 1;
        step = Math.min(highGroup, 2 * step + 1);
      } else {
        highGroup = probe;
      }
    }
    int low = Math.max(offset, (highGroup - 1) * STRIDE);
    int high = Math.min(stored.size(), highGroup * STRIDE);
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (stored.compare(middle, keys, index, width) < bound) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    offset = low;
    return low < stored.size();
  }
}
