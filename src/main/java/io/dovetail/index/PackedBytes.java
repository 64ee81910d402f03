package io.dovetail.index;

import java.io.Serializable;
import java.util.Arrays;

/**
 * Byte strings with random access. Each group of them holds the prefix that they share only once.
 */
public final class PackedBytes implements Serializable {
  private static final int GROUP = PackedNumbers.GROUP;
  private static final long serialVersionUID = 1;

  /** Each group's prefix, and then the rest of each of its values. */
  private final byte[] data;

  private final int[] groupStarts;
  private final int[] prefixLengths;

  /** Where each value's rest ends. */
  private final PackedNumbers ends;

  /**
   * Packs values that lie one after another.
   *
   * @param starts where each begins, and then where the last ends
   */
  public PackedBytes(byte[] values, int[] starts, int count) {
    groupStarts = new int[(count + GROUP - 1) / GROUP];
    prefixLengths = new int[groupStarts.length];
    byte[] packed = new byte[starts[count]];
    long[] suffixEnds = new long[count];
    int offset = 0;
    for (int group = 0; group < groupStarts.length; group++) {
      int first = group * GROUP;
      int end = Math.min(count, first + GROUP);
      int shared = getCommonPrefixLength(values, starts, first, end);
      groupStarts[group] = offset;
      prefixLengths[group] = shared;
      System.arraycopy(values, starts[first], packed, offset, shared);
      offset += shared;
      for (int i = first; i < end; i++) {
        int suffixLength = starts[i + 1] - starts[i] - shared;
        System.arraycopy(values, starts[i] + shared, packed, offset, suffixLength);
        offset += suffixLength;
        suffixEnds[i] = offset;
      }
    }
    data = Arrays.copyOf(packed, offset);
    ends = new PackedNumbers(suffixEnds, count);
  }

  private static int getCommonPrefixLength(byte[] values, int[] starts, int first, int end) {
    int shared = starts[first + 1] - starts[first];
    for (int i = first + 1; i < end; i++) {
      int same =
          Arrays.mismatch(
              values, starts[first], starts[first] + shared, values, starts[i], starts[i + 1]);
      shared = same < 0 ? shared : same;
    }
    return shared;
  }

  /** Compares a value with a range of bytes, without sign. */
  public int compare(int index, byte[] other, int from, int to) {
    int prefixStart = groupStarts[index / GROUP];
    int prefixEnd = prefixStart + prefixLengths[index / GROUP];
    int split = Math.min(to, from + prefixEnd - prefixStart);
    int order = Arrays.compareUnsigned(data, prefixStart, prefixEnd, other, from, split);
    if (order != 0) {
      return order;
    }
    int start = index % GROUP == 0 ? prefixEnd : (int) ends.get(index - 1);
    return Arrays.compareUnsigned(data, start, (int) ends.get(index), other, split, to);
  }

  public long getSizeInBytes() {
    return data.length + 2L * Integer.BYTES * groupStarts.length + ends.getSizeInBytes();
  }
}
