package io.dovetail.parquet;

import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;

/**
 * Numbers the distinct values of a column chunk, in an open-addressing table. A large table is slow
 * to reach in memory, so values go in runs, and a run's slots are all fetched before any is used.
 */
abstract class ValueDictionary<P extends FlatEncoder.Page> {
  static final int MAX_BYTES = 2 << 20;
  static final int ID_BITS = 18;
  static final int RUN = 128;
  private static final int MAX_ENTRIES = 1 << ID_BITS;

  private final int safeBytes;
  private int size;
  private int slotBits = 10;
  private boolean full;

  /** Written to, so that fetching ahead is not optimized away. */
  long prefetchSink;

  ValueDictionary(int safeBytes) {
    this.safeBytes = safeBytes;
  }

  /** Gives the first values of a page their ids, and returns false if one of them does not fit. */
  abstract boolean assignFirst(P page, int values, int[] ids);

  /** Moves the entries into a table of {@link #getSlotCount} slots. */
  abstract void rehash();

  abstract BytesInput encodePlainValues();

  /** The length of {@link #encodePlainValues}. */
  abstract long getPlainBytes();

  abstract long getSizeInBytes();

  /** Once this has returned false it always does, and the ids given before stay valid. */
  final boolean assign(P page, int[] ids) {
    full = full || !assignFirst(page, page.values, ids) || getPlainBytes() > safeBytes;
    return !full;
  }

  /** Returns false if another run might take the dictionary past its limit. */
  final boolean ensureCapacityForRun() {
    if (size + RUN > MAX_ENTRIES) {
      return false;
    }
    if (2 * (size + RUN) > getSlotCount()) {
      slotBits = Math.min(slotBits + 2, ID_BITS + 1);
      rehash();
    }
    return true;
  }

  final int getSlotCount() {
    return 1 << slotBits;
  }

  final int getSlot(long hash) {
    return (int) (hash >>> (Long.SIZE - slotBits));
  }

  final int nextId() {
    return size++;
  }

  final int size() {
    return size;
  }

  final DictionaryPage toDictionaryPage() {
    return new DictionaryPage(encodePlainValues(), size, Encoding.PLAIN);
  }
}
