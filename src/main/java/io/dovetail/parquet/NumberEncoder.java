package io.dovetail.parquet;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;
import org.apache.parquet.bytes.ByteBufferAllocator;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.Page;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForInteger;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForLong;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Encodes fixed-width values, held as their bits. */
final class NumberEncoder extends FlatEncoder<NumberEncoder.Numbers> {
  private static final int FIRST_PAGE_CAPACITY = 64;

  static final class Numbers extends Page {
    long[] bits;

    Numbers(int capacity) {
      bits = new long[capacity];
    }

    @Override
    long bytes() {
      return (long) Long.BYTES * rows;
    }
  }

  private final FlatType type;

  /** A row holds any short decimal as a long. */
  private final boolean isIntInRows;

  NumberEncoder(
      DataType column, FlatType type, MessageType schema, BytesInputCompressor compressor) {
    super(schema, compressor, new Numbers(FIRST_PAGE_CAPACITY));
    this.type = type;
    this.isIntInRows = type.getWidth() == Integer.BYTES && !(column instanceof DecimalType);
  }

  @Override
  public void write(RowChunk rows, int field, int from, int to) {
    fillPages(from, to, (target, start, end) -> fill(target, rows, field, start, end));
  }

  @Override
  public void write(ColumnVector values, int from, int to) {
    fillPages(from, to, (target, start, end) -> fill(target, values, start, end));
  }

  /** Adds the values of some rows to a page that has capacity, and notes the NULLs among them. */
  private interface Filler {
    void fill(Numbers target, int from, int to);
  }

  private void fillPages(int from, int to, Filler filler) {
    for (int start = from, end = from; start < to; start = end) {
      Numbers target = getWritablePage();
      end = Math.min(to, start + PAGE_ROWS - target.rows);
      int before = target.values;
      if (before + end - start > target.bits.length) {
        target.bits = Arrays.copyOf(target.bits, PAGE_ROWS);
      }
      filler.fill(target, start, end);
      target.rows += end - start;
      if (type == FlatType.DOUBLE || type == FlatType.FLOAT) {
        normalizeNaNs(target.bits, before, target.values);
      }
    }
  }

  private void fill(Numbers target, RowChunk rows, int field, int from, int to) {
    long[] bits = target.bits;
    int values = target.values;
    for (int row = from; row < to; row++) {
      if (rows.isNullAt(row, field)) {
        target.nulls.set(target.rows + row - from);
      } else {
        bits[values++] = isIntInRows ? rows.getInt(row, field) : rows.getLong(row, field);
      }
    }
    target.values = values;
  }

  /** A vector holds a short decimal as its unscaled value, in the width that Parquet does. */
  private void fill(Numbers target, ColumnVector vector, int from, int to) {
    long[] bits = target.bits;
    int values = target.values;
    for (int row = from; row < to; row++) {
      if (vector.isNullAt(row)) {
        target.nulls.set(target.rows + row - from);
      } else {
        bits[values++] =
            switch (type) {
              case INT -> vector.getInt(row);
              case FLOAT -> Float.floatToRawIntBits(vector.getFloat(row));
              case DOUBLE -> Double.doubleToRawLongBits(vector.getDouble(row));
              default -> vector.getLong(row);
            };
      }
    }
    target.values = values;
  }

  /** A NaN can have any sign, and the bounds need it to sort last. */
  private void normalizeNaNs(long[] bits, int from, int to) {
    for (int i = from; i < to; i++) {
      bits[i] =
          type == FlatType.DOUBLE
              ? Double.doubleToLongBits(Double.longBitsToDouble(bits[i]))
              : Float.floatToIntBits(Float.intBitsToFloat((int) bits[i]));
    }
  }

  @Override
  Numbers allocatePage(Numbers full) {
    return new Numbers(PAGE_ROWS);
  }

  @Override
  Optional<ValueDictionary<Numbers>> createDictionary(Numbers first, int safeBytes) {
    return first.values > 0 && strictlyAscends(first)
        ? Optional.empty()
        : Optional.of(new NumberDictionary(type, safeBytes));
  }

  private static boolean strictlyAscends(Numbers page) {
    for (int i = 1; i < page.values; i++) {
      if (page.bits[i] <= page.bits[i - 1]) {
        return false;
      }
    }
    return true;
  }

  /**
   * Delta-encoded, a sorted key takes a few bits a row. Other small numbers lose their leading
   * zeros, which a codec removes less well and takes several times as long to put back. Spark loses
   * its position in delta-encoded values if it skips only NULLs, so a page with any stays plain.
   */
  @Override
  Encoded encodeWithoutDictionary(Numbers page) {
    boolean isIntegral = type == FlatType.INT || type == FlatType.LONG;
    if (!isIntegral
        || page.values < Math.max(FIRST_PAGE_CAPACITY, page.rows)
        || !(strictlyAscends(page) || hasNarrowRange(page))) {
      return new Encoded(Encoding.PLAIN, encodePlain(type, page.bits, page.values));
    }
    ByteBufferAllocator heap = HeapByteBufferAllocator.getInstance();
    int maxBytes = PAGE_ROWS * Long.BYTES;
    ValuesWriter deltaWriter =
        type == FlatType.LONG
            ? new DeltaBinaryPackingValuesWriterForLong(PAGE_ROWS, maxBytes, heap)
            : new DeltaBinaryPackingValuesWriterForInteger(PAGE_ROWS, maxBytes, heap);
    for (int i = 0; i < page.values; i++) {
      if (type == FlatType.LONG) {
        deltaWriter.writeLong(page.bits[i]);
      } else {
        deltaWriter.writeInteger((int) page.bits[i]);
      }
    }
    return new Encoded(Encoding.DELTA_BINARY_PACKED, deltaWriter.getBytes());
  }

  /** Whether the values span at most five eighths of their type's bits. */
  private boolean hasNarrowRange(Numbers page) {
    long minValue = Long.MAX_VALUE;
    long maxValue = Long.MIN_VALUE;
    for (int i = 0; i < page.values; i++) {
      minValue = Math.min(minValue, page.bits[i]);
      maxValue = Math.max(maxValue, page.bits[i]);
    }
    return (maxValue - minValue) >>> (5 * type.getWidth()) == 0;
  }

  static BytesInput encodePlain(FlatType type, long[] bits, int count) {
    ByteBuffer bytes = ByteBuffer.allocate(count * type.getWidth()).order(ByteOrder.LITTLE_ENDIAN);
    if (type.getWidth() == Long.BYTES) {
      bytes.asLongBuffer().put(bits, 0, count);
    } else {
      for (int i = 0; i < count; i++) {
        bytes.putInt((int) bits[i]);
      }
    }
    return BytesInput.from(bytes.array());
  }

  @Override
  void updateBounds(Numbers page, Statistics<?> statistics) {
    long minValue = Long.MAX_VALUE;
    long maxValue = Long.MIN_VALUE;
    // Flipping the magnitude of a negative float makes its bits sort as it does, with NaN last.
    long magnitude =
        type == FlatType.DOUBLE ? Long.MAX_VALUE : type == FlatType.FLOAT ? Integer.MAX_VALUE : 0;
    for (int i = 0; i < page.values; i++) {
      long sortable = page.bits[i] ^ (page.bits[i] >> 63 & magnitude);
      minValue = Math.min(minValue, sortable);
      maxValue = Math.max(maxValue, sortable);
    }
    if (magnitude != 0) {
      // Parquet wants a bound of zero to take in both signs, which sort here as -1 and 0.
      minValue = minValue == 0 ? -1 : minValue;
      maxValue = maxValue == -1 ? 0 : maxValue;
    }
    for (long sortable : new long[] {minValue, maxValue}) {
      long bits = sortable ^ (sortable >> 63 & magnitude);
      switch (type) {
        case INT -> statistics.updateStats((int) bits);
        case FLOAT -> statistics.updateStats(Float.intBitsToFloat((int) bits));
        case DOUBLE -> statistics.updateStats(Double.longBitsToDouble(bits));
        default -> statistics.updateStats(bits);
      }
    }
  }
}
