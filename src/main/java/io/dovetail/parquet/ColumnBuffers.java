package io.dovetail.parquet;

/**
 * The arrays in which one column's pages are fetched and decoded. Each is valid until it is asked
 * for again. They serve file after file, since for a small file new ones cost more than its rows.
 */
final class ColumnBuffers {
  private byte[] compressed = new byte[0];
  private byte[] content = new byte[0];
  private int[] ints = new int[0];
  private long[] longs = new long[0];

  /** For pages as they are stored. */
  byte[] getCompressedBuffer(int length) {
    compressed = compressed.length < length ? new byte[addHeadroom(length)] : compressed;
    return compressed;
  }

  /** For a page after decompression. */
  byte[] getPageBuffer(int length) {
    content = content.length < length ? new byte[addHeadroom(length)] : content;
    return content;
  }

  int[] getIntBuffer(int length) {
    ints = ints.length < length ? new int[length] : ints;
    return ints;
  }

  long[] getLongBuffer(int length) {
    longs = longs.length < length ? new long[length] : longs;
    return longs;
  }

  /** The next page is as likely to be a little longer as shorter. */
  private static int addHeadroom(int length) {
    return length + Math.min(length / 8, 1 << 17);
  }
}
