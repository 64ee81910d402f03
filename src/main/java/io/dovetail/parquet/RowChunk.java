package io.dovetail.parquet;

import io.dovetail.runtime.RowBuffers;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * Copies of a bounded number of {@link UnsafeRow}s, in memory that is used again. They stay in the
 * processor's cache while they are read a column at a time.
 */
public final class RowChunk {
  public static final int MAX_ROWS = 2_048;
  private static final int MAX_BYTES = 256 << 10;

  private final int[] starts = new int[MAX_ROWS];
  private final int[] lengths = new int[MAX_ROWS];
  private byte[] bytes = new byte[0];
  private UnsafeRow view = new UnsafeRow(0);
  private int nullBytes;
  private int size;
  private int end;
  private int maxRowBytes;

  public void add(UnsafeRow row) {
    int length = row.getSizeInBytes();
    if (length > bytes.length - end) {
      ensureCapacity(row);
    }
    RowBuffers.copyRow(row, bytes, end);
    starts[size] = end;
    lengths[size++] = length;
    end += length;
    maxRowBytes = Math.max(maxRowBytes, length);
  }

  private void ensureCapacity(UnsafeRow row) {
    int needed = Math.addExact(end, row.getSizeInBytes());
    bytes = Arrays.copyOf(bytes, Math.max(needed, 2 * Math.min(bytes.length, MAX_BYTES)));
    view = new UnsafeRow(row.numFields());
    nullBytes = UnsafeRow.calculateBitSetWidthInBytes(row.numFields());
  }

  public int size() {
    return size;
  }

  public int getMaxRowBytes() {
    return maxRowBytes;
  }

  public boolean isFull() {
    return size == MAX_ROWS || end >= MAX_BYTES;
  }

  /** Valid until the next call. */
  public UnsafeRow getRow(int index) {
    view.pointTo(bytes, getAddress(starts[index]), lengths[index]);
    return view;
  }

  boolean isNullAt(int row, int field) {
    long word = Platform.getLong(bytes, getAddress(starts[row] + (field >>> 6) * Long.BYTES));
    return (word >>> field & 1) != 0;
  }

  /** The value of a field of four bytes. */
  int getInt(int row, int field) {
    return Platform.getInt(bytes, getAddress(row, field));
  }

  /** The value of a field of eight bytes, or a short decimal's unscaled one. */
  long getLong(int row, int field) {
    return Platform.getLong(bytes, getAddress(row, field));
  }

  byte[] getBytes() {
    return bytes;
  }

  /** Where a value of varying length is in {@link #getBytes}. */
  int getValueOffset(int row, int field) {
    return starts[row] + (int) (getLong(row, field) >>> Integer.SIZE);
  }

  int getValueLength(int row, int field) {
    return (int) getLong(row, field);
  }

  /** Takes rows out. The others move up. */
  public void remove(BitSet rows) {
    int kept = 0;
    for (int row = rows.nextClearBit(0); row < size; row = rows.nextClearBit(row + 1)) {
      starts[kept] = starts[row];
      lengths[kept++] = lengths[row];
    }
    size = kept;
  }

  public void clear() {
    size = 0;
    end = 0;
    maxRowBytes = 0;
  }

  private long getAddress(int row, int field) {
    return getAddress(starts[row] + nullBytes + field * Long.BYTES);
  }

  private static long getAddress(int offset) {
    return Platform.BYTE_ARRAY_OFFSET + (long) offset;
  }
}
