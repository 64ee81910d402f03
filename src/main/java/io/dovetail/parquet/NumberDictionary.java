package io.dovetail.parquet;

import org.apache.parquet.bytes.BytesInput;

/** The dictionary of a fixed-width column. */
final class NumberDictionary extends ValueDictionary<NumberEncoder.Numbers> {
  private static final long HASH_MULTIPLIER = 0x9E3779B97F4A7C15L;

  private final FlatType type;

  /** For each slot a value, and its id plus one. */
  private long[] table = new long[2 * getSlotCount()];

  NumberDictionary(FlatType type, int safeBytes) {
    super(safeBytes);
    this.type = type;
    // Spark's filter by dictionary tells the two zeros apart, although its comparisons do not.
    if (type == FlatType.DOUBLE || type == FlatType.FLOAT) {
      long negativeZero = type == FlatType.DOUBLE ? Long.MIN_VALUE : Integer.MIN_VALUE;
      assignRun(new long[] {0, negativeZero}, 0, 2, new int[2]);
    }
  }

  @Override
  boolean assignFirst(NumberEncoder.Numbers page, int values, int[] ids) {
    for (int from = 0; from < values; from += RUN) {
      if (!ensureCapacityForRun()) {
        return false;
      }
      assignRun(page.bits, from, Math.min(values, from + RUN), ids);
    }
    return true;
  }

  private void assignRun(long[] values, int from, int to, int[] ids) {
    long[] slots = table;
    long sum = 0;
    for (int i = from; i < to; i++) {
      sum += slots[2 * getSlot(values[i] * HASH_MULTIPLIER)];
    }
    prefetchSink = sum;
    for (int i = from; i < to; i++) {
      int offset = find(values[i]);
      if (slots[offset + 1] == 0) {
        slots[offset] = values[i];
        slots[offset + 1] = nextId() + 1L;
      }
      ids[i] = (int) slots[offset + 1] - 1;
    }
  }

  private int find(long value) {
    int offset = 2 * getSlot(value * HASH_MULTIPLIER);
    while (table[offset] != value && table[offset + 1] != 0) {
      offset = (offset + 2) & (table.length - 1);
    }
    return offset;
  }

  @Override
  void rehash() {
    long[] old = table;
    table = new long[2 * getSlotCount()];
    for (int i = 0; i < old.length; i += 2) {
      if (old[i + 1] != 0) {
        int offset = find(old[i]);
        table[offset] = old[i];
        table[offset + 1] = old[i + 1];
      }
    }
  }

  @Override
  BytesInput encodePlainValues() {
    long[] values = new long[size()];
    for (int i = 0; i < table.length; i += 2) {
      if (table[i + 1] != 0) {
        values[(int) table[i + 1] - 1] = table[i];
      }
    }
    return NumberEncoder.encodePlain(type, values, values.length);
  }

  @Override
  long getPlainBytes() {
    return (long) size() * type.getWidth();
  }

  @Override
  long getSizeInBytes() {
    return (long) Long.BYTES * table.length;
  }
}
