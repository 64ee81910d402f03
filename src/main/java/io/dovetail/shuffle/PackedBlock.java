package io.dovetail.shuffle;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * The form in which a block of {@link RowBlocks} is shuffled. Most bytes of an {@code UnsafeRow}
 * are zeros between small numbers, on which Spark's compression is slow. Here the rows' fixed words
 * go column by column, as deltas from the column's minimum, in as few bytes as the largest needs.
 *
 * <p>The form is: the block's length and its row count; for each column its minimum, its width and
 * its deltas; and then each row's bytes of varying length. The first column is the rows' lengths.
 */
final class PackedBlock {
  private static final long START = Platform.BYTE_ARRAY_OFFSET;
  private static final VarHandle LITTLE =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle NATIVE =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final int COLUMN_HEADER = Long.BYTES + 1;

  private final int fixedBytes;
  private int[] starts = new int[1];
  private byte[] scratch = new byte[0];

  /** One belongs to one task. */
  PackedBlock(int fields) {
    fixedBytes =
        RowBlocks.HEADER + UnsafeRow.calculateBitSetWidthInBytes(fields) + fields * Long.BYTES;
  }

  byte[] pack(byte[] block, int length) {
    int rows = 0;
    for (int offset = 0;
        offset < length;
        offset += RowBlocks.HEADER + (int) getWord(block, offset)) {
      ensureCapacity(rows + 1);
      starts[rows++] = offset;
    }
    starts[rows] = length;
    // A delta is written and read as a whole word, so the last needs padding.
    int maxBytes = Math.addExact(length, 2 * Long.BYTES + fixedBytes / Long.BYTES * COLUMN_HEADER);
    scratch = scratch.length < maxBytes ? new byte[maxBytes] : scratch;
    Platform.putInt(scratch, START, length);
    Platform.putInt(scratch, START + Integer.BYTES, rows);
    int end = Long.BYTES;
    for (int column = 0; column < fixedBytes; column += Long.BYTES) {
      end = packColumn(block, rows, column, end);
    }
    for (int row = 0; row < rows; row++) {
      int from = starts[row] + fixedBytes;
      System.arraycopy(block, from, scratch, end, starts[row + 1] - from);
      end += starts[row + 1] - from;
    }
    return Arrays.copyOf(scratch, end + Long.BYTES);
  }

  private int packColumn(byte[] block, int rows, int column, int from) {
    long minValue = Long.MAX_VALUE;
    long maxValue = Long.MIN_VALUE;
    for (int row = 0; row < rows; row++) {
      long value = getWord(block, starts[row] + column);
      minValue = Math.min(minValue, value);
      maxValue = Math.max(maxValue, value);
    }
    int width = Long.BYTES - Long.numberOfLeadingZeros(maxValue - minValue) / Byte.SIZE;
    LITTLE.set(scratch, from, minValue);
    scratch[from + Long.BYTES] = (byte) width;
    int offset = from + COLUMN_HEADER;
    for (int row = 0; width > 0 && row < rows; row++, offset += width) {
      LITTLE.set(scratch, offset, getWord(block, starts[row] + column) - minValue);
    }
    return offset;
  }

  byte[] unpack(byte[] packed) {
    byte[] block = new byte[Platform.getInt(packed, START)];
    int rows = Platform.getInt(packed, START + Integer.BYTES);
    ensureCapacity(rows);
    starts[0] = 0;
    int offset = Long.BYTES;
    for (int column = 0; column < fixedBytes; column += Long.BYTES) {
      offset = unpackColumn(packed, offset, rows, column, block);
    }
    for (int row = 0; row < rows; row++) {
      int from = starts[row] + fixedBytes;
      System.arraycopy(packed, offset, block, from, starts[row + 1] - from);
      offset += starts[row + 1] - from;
    }
    return block;
  }

  private int unpackColumn(byte[] packed, int from, int rows, int column, byte[] block) {
    long minValue = (long) LITTLE.get(packed, from);
    int width = packed[from + Long.BYTES];
    long mask = width == 0 ? 0 : -1L >>> (Long.SIZE - width * Byte.SIZE);
    int offset = from + COLUMN_HEADER;
    for (int row = 0; row < rows; row++, offset += width) {
      long value = minValue + ((long) LITTLE.get(packed, offset) & mask);
      NATIVE.set(block, starts[row] + column, value);
      if (column == 0) {
        starts[row + 1] = starts[row] + RowBlocks.HEADER + (int) value;
      }
    }
    return offset;
  }

  private void ensureCapacity(int rows) {
    if (rows >= starts.length) {
      starts = Arrays.copyOf(starts, 2 * rows);
    }
  }

  private static long getWord(byte[] block, int offset) {
    return Platform.getLong(block, START + offset);
  }
}
