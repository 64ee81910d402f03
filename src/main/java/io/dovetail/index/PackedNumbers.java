package io.dovetail.index;

import io.dovetail.parquet.Bits;
import java.io.Serializable;

/**
 * Numbers with random access, in little memory if neighbours are close: each group of them is held
 * as deltas from its minimum. The keys of a dense table take under two bytes each.
 */
public final class PackedNumbers implements Serializable {
  private static final int GROUP_BITS = 6;
  public static final int GROUP = 1 << GROUP_BITS;
  private static final long serialVersionUID = 1;

  private final long[] groupMinValues;
  private final int count;
  private final int width;
  private final byte[] deltas;

  /** Whether each group begins with its minimum, which then takes no unpacking. */
  private final boolean groupsStartWithMin;

  private final boolean hasRepeats;

  public PackedNumbers(long[] values, int count) {
    this.count = count;
    groupMinValues = new long[(count + GROUP - 1) / GROUP];
    long bits = 0;
    boolean first = true;
    for (int group = 0; group < groupMinValues.length; group++) {
      int start = group * GROUP;
      long min = values[start];
      long max = min;
      for (int i = start + 1; i < Math.min(count, start + GROUP); i++) {
        min = Math.min(min, values[i]);
        max = Math.max(max, values[i]);
      }
      groupMinValues[group] = min;
      bits |= max - min;
      first &= min == values[start];
    }
    groupsStartWithMin = first;
    hasRepeats = containsRepeats(values, count);
    width = Long.SIZE - Long.numberOfLeadingZeros(bits);
    deltas = pack(values);
  }

  private static boolean containsRepeats(long[] values, int count) {
    for (int i = 1; i < count; i++) {
      if (values[i] == values[i - 1]) {
        return true;
      }
    }
    return false;
  }

  private byte[] pack(long[] values) {
    byte[] bytes = new byte[(int) ((long) count * width / Byte.SIZE) + 2 * Bits.PADDING];
    long pending = 0;
    int bits = 0;
    int offset = 0;
    for (int i = 0; i < count; i++) {
      long delta = values[i] - groupMinValues[i / GROUP];
      pending |= delta << bits;
      bits += width;
      if (bits >= Long.SIZE) {
        Bits.putLong(bytes, offset, pending);
        offset += Long.BYTES;
        bits -= Long.SIZE;
        pending = bits == 0 ? 0 : delta >>> (width - bits);
      }
    }
    Bits.putLong(bytes, offset, pending);
    return bytes;
  }

  public long get(int index) {
    long base = groupMinValues[index >>> GROUP_BITS];
    return groupsStartWithMin && (index & (GROUP - 1)) == 0
        ? base
        : base + Bits.unpack(deltas, 0, width, index);
  }

  /** The number at an index, or else the last. Unlike {@link #get} it has no jump to predict. */
  long getOrLast(int index) {
    int within = Math.min(count - 1, index);
    return groupMinValues[within >>> GROUP_BITS] + Bits.unpack(deltas, 0, width, within);
  }

  /** Whether any number equals the one before. */
  boolean hasRepeats() {
    return hasRepeats;
  }

  long getLast() {
    return get(count - 1);
  }

  /** Among ascending numbers: the last group, from one on, that begins with less than a value. */
  int findGroupBefore(long value, int from) {
    int group = from;
    while (group + 1 < groupMinValues.length && groupMinValues[group + 1] < value) {
      group++;
    }
    return group;
  }

  public long getSizeInBytes() {
    return (long) Long.BYTES * groupMinValues.length + deltas.length;
  }
}
