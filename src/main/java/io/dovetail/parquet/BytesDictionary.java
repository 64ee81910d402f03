package io.dovetail.parquet;

import org.apache.parquet.bytes.BytesInput;

/** The dictionary of a string or binary column. */
final class BytesDictionary extends ValueDictionary<BytesEncoder.Values> {
  private static final int START_BITS = 22;
  private static final int HASH_SHIFT = ID_BITS + START_BITS;

  private final BytesEncoder.Values entries = new BytesEncoder.Values(256);
  private final long[] hashes = new long[RUN];
  private final int[] starts = new int[RUN];

  /** From the high bits down: those of the hash, the entry's start plus one, and its id. */
  private long[] table = new long[getSlotCount()];

  BytesDictionary(int safeBytes) {
    super(safeBytes);
  }

  @Override
  boolean assignFirst(BytesEncoder.Values page, int values, int[] ids) {
    for (int from = 0, start = 0; from < values; from += RUN) {
      int count = Math.min(RUN, values - from);
      for (int i = 0; i < count; i++, start = page.getNextStart(start)) {
        starts[i] = start;
        hashes[i] = page.hash(start);
      }
      if (!ensureCapacityForRun() || !assignRun(page, from, count, ids)) {
        return false;
      }
    }
    return true;
  }

  private boolean assignRun(BytesEncoder.Values page, int from, int count, int[] ids) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += table[getSlot(hashes[i])];
    }
    for (int i = 0; i < count; i++) {
      sum += entries.getLength(Math.max(0, getEntryStart(table[getSlot(hashes[i])])));
    }
    prefetchSink = sum;
    for (int i = 0; i < count; i++) {
      int slot = getSlot(hashes[i]);
      while (table[slot] != 0
          && ((table[slot] ^ hashes[i]) >>> HASH_SHIFT != 0
              || !page.isSame(starts[i], entries, getEntryStart(table[slot])))) {
        slot = (slot + 1) & (table.length - 1);
      }
      if (table[slot] == 0) {
        if (entries.bytes() + page.getLength(starts[i]) > MAX_BYTES) {
          return false;
        }
        table[slot] =
            ((hashes[i] >>> HASH_SHIFT) << HASH_SHIFT)
                | ((entries.bytes() + 1) << ID_BITS)
                | nextId();
        entries.addFrom(page, starts[i]);
      }
      ids[from + i] = (int) table[slot] & ((1 << ID_BITS) - 1);
    }
    return true;
  }

  private static int getEntryStart(long slot) {
    return ((int) (slot >>> ID_BITS) & ((1 << START_BITS) - 1)) - 1;
  }

  @Override
  void rehash() {
    long[] old = table;
    table = new long[getSlotCount()];
    for (long entry : old) {
      if (entry != 0) {
        int slot = getSlot(entry);
        while (table[slot] != 0) {
          slot = (slot + 1) & (table.length - 1);
        }
        table[slot] = entry;
      }
    }
  }

  @Override
  BytesInput encodePlainValues() {
    return entries.encodePlain();
  }

  @Override
  long getPlainBytes() {
    return entries.bytes();
  }

  @Override
  long getSizeInBytes() {
    return (long) Long.BYTES * table.length + entries.bytes();
  }
}
