package io.dovetail.index;

import java.util.Arrays;

/**
 * Which of some ascending numbers are among ascending {@link PackedNumbers}, and where each first
 * is. Its memory is used again for each search.
 */
public final class PackedSearch {
  /** Up to this many stored numbers for each search key, a linear scan is faster. */
  private static final int LINEAR_SCAN_FACTOR = 4;

  private int[] keyIndexes = new int[0];
  private int[] starts = new int[0];
  private int size;
  private boolean unique;

  /**
   * Searches for the search keys, from index {@code from} on, that are less than the last stored
   * one.
   *
   * @return the index of the first that is not, or else {@code end}
   */
  public int search(PackedNumbers stored, long[] searchKeys, int from, int end) {
    size = 0;
    unique = !stored.hasRepeats();
    int to = findLowerBound(stored.getLast(), searchKeys, from, end);
    if (to == from) {
      return to;
    }
    if (starts.length < to - from) {
      keyIndexes = new int[end];
      starts = new int[end];
    }
    int firstGroup = stored.findGroupBefore(searchKeys[from], 0);
    int groups = stored.findGroupBefore(searchKeys[to - 1], firstGroup) - firstGroup + 1;
    if (groups * PackedNumbers.GROUP / LINEAR_SCAN_FACTOR <= to - from) {
      scanLinearly(stored, firstGroup * PackedNumbers.GROUP, searchKeys, from, to);
    } else {
      findGroups(stored, firstGroup, searchKeys, from, to);
      for (int step = PackedNumbers.GROUP / 2; step > 0; step /= 2) {
        advanceBinarySearches(stored, step, searchKeys, from, to);
      }
      collectMatches(stored, searchKeys, from, to);
    }
    return to;
  }

  private static int findLowerBound(long value, long[] searchKeys, int from, int end) {
    if (searchKeys[from] >= value) {
      return from;
    }

    int found = Arrays.binarySearch(searchKeys, from, end, value);
    int keyIndex = found < 0 ? -found - 1 : found;
    while (searchKeys[keyIndex - 1] == value) {
      keyIndex--;
    }
    return keyIndex;
  }

  private void scanLinearly(PackedNumbers stored, int first, long[] searchKeys, int from, int to) {
    for (int index = first, keyIndex = from; keyIndex < to; index++) {
      long value = stored.getOrLast(index);
      while (keyIndex < to && searchKeys[keyIndex] < value) {
        keyIndex++;
      }
      while (keyIndex < to && searchKeys[keyIndex] == value) {
        addMatch(keyIndex++, index);
      }
    }
  }

  private void findGroups(
      PackedNumbers stored, int firstGroup, long[] searchKeys, int from, int to) {
    for (int keyIndex = from, group = firstGroup; keyIndex < to; keyIndex++) {
      group = stored.findGroupBefore(searchKeys[keyIndex], group);
      starts[keyIndex - from] = group * PackedNumbers.GROUP;
    }
  }

  /**
   * Takes one step of every number's binary search. The steps of one search would wait for each
   * other, and a jump in them could not be predicted.
   */
  private void advanceBinarySearches(
      PackedNumbers stored, int step, long[] searchKeys, int from, int to) {
    int[] at = starts;
    for (int i = 0; i < to - from; i++) {
      at[i] += step & maskIfLess(stored.getOrLast(at[i] + step), searchKeys[from + i]);
    }
  }

  private void collectMatches(PackedNumbers stored, long[] searchKeys, int from, int to) {
    for (int keyIndex = from; keyIndex < to; keyIndex++) {
      int before = starts[keyIndex - from];
      int index = before - maskIfLess(stored.getOrLast(before), searchKeys[keyIndex]);
      if (stored.getOrLast(index) == searchKeys[keyIndex]) {
        addMatch(keyIndex, index);
      }
    }
  }

  /** All ones or zero: the sign of the difference, put right where that overflows. */
  private static int maskIfLess(long one, long other) {
    long difference = one - other;
    return (int) ((difference ^ ((one ^ other) & (difference ^ one))) >> 63);
  }

  private void addMatch(int keyIndex, int start) {
    keyIndexes[size] = keyIndex;
    starts[size++] = start;
  }

  public void clear() {
    size = 0;
  }

  public int size() {
    return size;
  }

  /** Whether each found number is stored just once. */
  public boolean isUnique() {
    return unique;
  }

  /** The index of a match among the search keys. */
  public int getKeyIndex(int found) {
    return keyIndexes[found];
  }

  /** The index of its first copy among the stored ones. */
  public int getStoredIndex(int found) {
    return starts[found];
  }
}
