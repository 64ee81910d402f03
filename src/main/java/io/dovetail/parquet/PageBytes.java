package io.dovetail.parquet;

import java.util.Arrays;
import org.apache.parquet.io.ParquetDecodingException;

/** Walks through the bytes of a page. */
final class PageBytes {
  private final byte[] bytes;
  private final int end;
  private int offset;

  /** The array must have {@link Bits#PADDING} more bytes than the page. */
  PageBytes(byte[] bytes, int length) {
    this.bytes = bytes;
    this.end = length;
  }

  byte[] array() {
    return bytes;
  }

  int position() {
    return offset;
  }

  void moveTo(int position) {
    offset = position;
  }

  int readByte() {
    return bytes[offset++] & 0xFF;
  }

  int readInt() {
    offset += Integer.BYTES;
    return Bits.getInt(bytes, offset - Integer.BYTES);
  }

  long readVarint() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      int part = readByte();
      value |= (long) (part & 0x7F) << shift;
      if (part < 0x80) {
        return value;
      }
    }
  }

  private long readZigZag() {
    long zigzag = readVarint();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  /** Decodes Parquet's hybrid of repeated and bit-packed runs. */
  void decodeHybridRuns(int width, int[] output, int count) {
    for (int filled = 0; filled < count; ) {
      int header = (int) readVarint();
      if ((header & 1) == 0) {
        int length = Math.min(header >>> 1, count - filled);
        Arrays.fill(output, filled, filled + length, (int) Bits.unpack(bytes, offset, width, 0));
        offset += (width + 7) / 8;
        filled += length;
      } else {
        int length = Math.min((header >>> 1) * 8, count - filled);
        for (int i = 0; i < length; i++) {
          output[filled++] = (int) Bits.unpack(bytes, offset, width, i);
        }
        offset += (header >>> 1) * width;
      }
      checkWithinPage();
    }
  }

  /** Whether the next run of one-bit values has just so many, and no bit in it is clear. */
  boolean readAllOnes(int count) {
    long header = readVarint();
    if (header == 2L * count) {
      return readByte() == 1;
    }
    int length = (count + 7) / 8;
    boolean all = header == 2L * length + 1;
    for (int i = 0; all && i < length; i++) {
      all = bytes[offset++] == -1;
    }
    return all;
  }

  /** Decodes DELTA_BINARY_PACKED. */
  void decodeDeltaBinaryPacked(long[] output, int count) {
    int blockSize = (int) readVarint();
    int parts = (int) readVarint();
    readVarint();
    long value = readZigZag();
    output[0] = value;
    for (int filled = 1; filled < count; ) {
      long minDelta = readZigZag();
      int widths = offset;
      offset += parts;
      for (int part = 0; part < parts && filled < count; part++) {
        int width = bytes[widths + part];
        int length = Math.min(blockSize / parts, count - filled);
        for (int i = 0; i < length; i++) {
          value += minDelta + Bits.unpack(bytes, offset, width, i);
          output[filled++] = value;
        }
        offset += blockSize / parts / 8 * width;
      }
    }
  }

  /** Notes where each plain string or binary value starts, at its length. */
  void readStarts(int[] output, int count) {
    for (int i = 0; i < count; i++) {
      output[i] = offset;
      offset += Integer.BYTES + Bits.getInt(bytes, offset);
    }
    checkWithinPage();
  }

  private void checkWithinPage() {
    if (offset > end) {
      throw new ParquetDecodingException("A page ends before its values do");
    }
  }
}
