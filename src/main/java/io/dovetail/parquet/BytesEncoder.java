package io.dovetail.parquet;

import java.util.Arrays;
import java.util.Optional;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.Page;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** Encodes strings and binary values. */
final class BytesEncoder extends FlatEncoder<BytesEncoder.Values> {
  private static final int PAGE_BYTES = 1 << 20;
  private static final int MAX_BOUND_BYTES = 1 << 10;

  /**
   * Values in Parquet's plain form: each after its length. A value is known by where that starts.
   */
  static final class Values extends Page {
    /** Padded, to read eight bytes of any value. */
    private byte[] data;

    private int end;

    Values(int capacity) {
      data = new byte[capacity + Long.BYTES];
    }

    @Override
    long bytes() {
      return end;
    }

    @Override
    void clear() {
      super.clear();
      end = 0;
    }

    int getLength(int start) {
      return Bits.getInt(data, start);
    }

    int getNextStart(int start) {
      return start + Integer.BYTES + getLength(start);
    }

    @Override
    boolean isFull() {
      return super.isFull() || end >= PAGE_BYTES;
    }

    void add(byte[] bytes, int from, int length) {
      int start = append(length);
      System.arraycopy(bytes, from, data, start + Integer.BYTES, length);
    }

    void add(UTF8String value) {
      int start = append(value.numBytes());
      value.writeToMemory(data, getAddress(start));
    }

    void addFrom(Values other, int start) {
      add(other.data, start + Integer.BYTES, other.getLength(start));
    }

    /** Begins a value whose bytes are yet to be copied, and returns its start. */
    private int append(int length) {
      int start = end;
      end = Math.addExact(start, Integer.BYTES + length);
      if (end > data.length - Long.BYTES) {
        data = Arrays.copyOf(data, Math.max(end + Long.BYTES, 2 * data.length));
      }
      Bits.putInt(data, start, length);
      values++;
      return start;
    }

    long hash(int start) {
      return XXH64.hashUnsafeBytes(data, getAddress(start), getLength(start), 0);
    }

    boolean isSame(int start, Values other, int otherStart) {
      return Arrays.equals(
          data, start, getNextStart(start), other.data, otherStart, other.getNextStart(otherStart));
    }

    Binary getBinary(int start) {
      return Binary.fromReusedByteArray(data, start + Integer.BYTES, getLength(start));
    }

    BytesInput encodePlain() {
      return BytesInput.from(data, 0, end);
    }

    private int compare(int start, int otherStart) {
      return Arrays.compareUnsigned(
          data,
          start + Integer.BYTES,
          getNextStart(start),
          data,
          otherStart + Integer.BYTES,
          getNextStart(otherStart));
    }

    /**
     * The first eight bytes as a number. Where two of these differ, the values order as they do.
     */
    private long getPrefix(int start) {
      long bytes = Long.reverseBytes(Bits.getLong(data, start + Integer.BYTES));
      int length = getLength(start);
      return (length < Long.BYTES ? bytes & ~(-1L >>> (Byte.SIZE * length)) : bytes)
          + Long.MIN_VALUE;
    }

    private static long getAddress(int start) {
      return Platform.BYTE_ARRAY_OFFSET + (long) start + Integer.BYTES;
    }
  }

  private final boolean isText;
  private final BinaryTruncator truncator;

  BytesEncoder(DataType column, MessageType schema, BytesInputCompressor compressor) {
    super(schema, compressor, new Values(256));
    this.isText = column instanceof StringType;
    this.truncator = BinaryTruncator.getTruncator(schema.getType(0).asPrimitiveType());
  }

  @Override
  public void write(RowChunk rows, int field, int from, int to) {
    for (int row = from; row < to; ) {
      row = fillPage(getWritablePage(), rows, field, row, to);
    }
  }

  /** Returns the first row that the page has not taken. */
  private static int fillPage(Values target, RowChunk rows, int field, int from, int to) {
    int row = from;
    for (; row < to && !target.isFull(); row++, target.rows++) {
      if (rows.isNullAt(row, field)) {
        target.nulls.set(target.rows);
      } else {
        target.add(
            rows.getBytes(), rows.getValueOffset(row, field), rows.getValueLength(row, field));
      }
    }
    return row;
  }

  @Override
  public void write(ColumnVector values, int from, int to) {
    for (int row = from; row < to; row++) {
      Values target = getWritablePage();
      if (values.isNullAt(row)) {
        target.nulls.set(target.rows);
      } else {
        target.add(
            isText ? values.getUTF8String(row) : UTF8String.fromBytes(values.getBinary(row)));
      }
      target.rows++;
    }
  }

  @Override
  Values allocatePage(Values full) {
    return new Values(Math.min(PAGE_BYTES, full.end + full.end / 16));
  }

  @Override
  Optional<ValueDictionary<Values>> createDictionary(Values first, int safeBytes) {
    return Optional.of(new BytesDictionary(safeBytes));
  }

  @Override
  Encoded encodeWithoutDictionary(Values page) {
    return new Encoded(Encoding.PLAIN, page.encodePlain());
  }

  @Override
  void updateBounds(Values page, Statistics<?> statistics) {
    int minStart = 0;
    int maxStart = 0;
    long minPrefix = page.getPrefix(0);
    long maxPrefix = minPrefix;
    for (int start = page.getNextStart(0); start < page.end; start = page.getNextStart(start)) {
      long prefix = page.getPrefix(start);
      if (prefix >= maxPrefix && page.compare(start, maxStart) > 0) {
        maxStart = start;
        maxPrefix = prefix;
      } else if (prefix <= minPrefix && page.compare(start, minStart) < 0) {
        minStart = start;
        minPrefix = prefix;
      }
    }
    // Parquet keeps the bounds of each page and row group until the file is closed.
    statistics.updateStats(truncator.truncateMin(page.getBinary(minStart), MAX_BOUND_BYTES));
    statistics.updateStats(truncator.truncateMax(page.getBinary(maxStart), MAX_BOUND_BYTES));
  }
}
