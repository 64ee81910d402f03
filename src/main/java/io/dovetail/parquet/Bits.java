package io.dovetail.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Little-endian numbers and Parquet's bit-packed runs in a byte array, with random access. */
public final class Bits {
  /** Reading a packed value may touch this many bytes past its end. */
  public static final int PADDING = 9;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private Bits() {}

  public static long getLong(byte[] bytes, int offset) {
    return (long) LONGS.get(bytes, offset);
  }

  public static int getInt(byte[] bytes, int offset) {
    return (int) INTS.get(bytes, offset);
  }

  public static void putLong(byte[] bytes, int offset, long value) {
    LONGS.set(bytes, offset, value);
  }

  public static void putInt(byte[] bytes, int offset, int value) {
    INTS.set(bytes, offset, value);
  }

  /** One value of a run that starts at a byte and has up to 64 bits for each. */
  public static long unpack(byte[] bytes, int start, int width, int index) {
    long bit = (long) index * width;
    int offset = start + (int) (bit >>> 3);
    int shift = (int) bit & 7;
    long value = getLong(bytes, offset) >>> shift;
    if (shift + width > Long.SIZE) {
      value |= (long) bytes[offset + Long.BYTES] << (Long.SIZE - shift);
    }
    return width == Long.SIZE ? value : value & ((1L << width) - 1);
  }

  /** Packs values of up to 32 bits, in whole groups of eight. */
  public static byte[] pack(int[] values, int count, int width) {
    int length = (count + 7) / 8 * width;
    byte[] bytes = new byte[length + PADDING];
    long pending = 0;
    int bits = 0;
    int offset = 0;
    for (int i = 0; i < count; i++) {
      pending |= (long) values[i] << bits;
      bits += width;
      if (bits >= Integer.SIZE) {
        INTS.set(bytes, offset, (int) pending);
        offset += Integer.BYTES;
        pending >>>= Integer.SIZE;
        bits -= Integer.SIZE;
      }
    }
    INTS.set(bytes, offset, (int) pending);
    return Arrays.copyOf(bytes, length);
  }
}
