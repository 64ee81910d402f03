package io.dovetail.index;

import java.util.Arrays;
import org.roaringbitmap.RoaringBitmap;

/** What a search has found in one file: for each key that is there, the range of its rows. */
public final class KeyHits {
  private static final int FIELDS = 3;

  private int[] hits = new int[FIELDS];
  private int size;

  void add(int key, int start, int end) {
    int offset = FIELDS * size++;
    if (offset == hits.length) {
      hits = Arrays.copyOf(hits, 4 * offset);
    }
    hits[offset] = key;
    hits[offset + 1] = start;
    hits[offset + 2] = end;
  }

  void clear() {
    size = 0;
  }

  /** The key's index among those that were searched for. */
  private int getKeyIndex(int hit) {
    return hits[FIELDS * hit];
  }

  /** The position of the key's first row. */
  private int getStart(int hit) {
    return hits[FIELDS * hit + 1];
  }

  /** The position after the key's last row. */
  private int getEnd(int hit) {
    return hits[FIELDS * hit + 2];
  }

  /** The positions of all rows found, less those that are deleted. */
  public RoaringBitmap getLivePositions(RoaringBitmap deleted) {
    RoaringBitmap found = new RoaringBitmap();
    int[] singles = new int[size];
    int count = 0;
    for (int hit = 0; hit < size; hit++) {
      if (getEnd(hit) - getStart(hit) == 1) {
        singles[count++] = getStart(hit);
      } else {
        found.add((long) getStart(hit), (long) getEnd(hit));
      }
    }
    found.addN(singles, 0, count);
    found.andNot(deleted);
    return found;
  }

  /** The index of the key at each of some ascending positions that were found. */
  public int[] getKeyIndexes(int[] positions) {
    int[] keys = new int[positions.length];
    for (int i = 0, hit = 0; i < positions.length; i++) {
      while (getEnd(hit) <= positions[i]) {
        hit++;
      }
      keys[i] = getKeyIndex(hit);
    }
    return keys;
  }
}
