package io.dovetail.index;

import io.dovetail.table.KeyType;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** One column of {@link Keys}. */
abstract sealed class KeyColumn implements Serializable {
  private static final long serialVersionUID = 1;

  private @Nullable BitSet nulls;

  static KeyColumn of(DataType type) {
    return switch (KeyType.of(type).orElseThrow()) {
      case NUMBER -> new Numbers(NumberField.of(type), null);
      case BYTES -> new Bytes(type);
    };
  }

  /** Sets the value after the last. */
  final void set(int index, SpecializedGetters row, int field) {
    if (row.isNullAt(field)) {
      if (nulls == null) {
        nulls = new BitSet();
      }
      nulls.set(index);
      setEmpty(index);
    } else {
      setValue(index, row, field);
    }
  }

  /** Sets the values after the last. */
  void set(int index, ColumnVector values, int from, int count) {
    ColumnarArray each = new ColumnarArray(values, from, count);
    for (int i = 0; i < count; i++) {
      set(index + i, each, i);
    }
  }

  final void clear() {
    nulls = null;
  }

  final int compare(int index, KeyColumn other, int otherIndex) {
    boolean isNull = nulls != null && nulls.get(index);
    boolean otherIsNull = other.nulls != null && other.nulls.get(otherIndex);
    return isNull || otherIsNull
        ? Boolean.compare(otherIsNull, isNull)
        : compareValues(index, other, otherIndex);
  }

  /**
   * Finds which of another column's ascending values are in this sealed, ascending one, if its type
   * has a quick way.
   *
   * @return the index of the first value that was not examined
   */
  int searchPacked(KeyColumn other, int from, int end, PackedSearch search) {
    return from;
  }

  final boolean hasNulls() {
    return nulls != null;
  }

  /** A compact copy of the first values, which takes no more. */
  final KeyColumn toPacked(int size) {
    KeyColumn copy = packValues(size);
    copy.nulls = nulls == null ? null : nulls.get(0, size);
    return copy;
  }

  abstract void setValue(int index, SpecializedGetters row, int field);

  abstract void setEmpty(int index);

  abstract int compareValues(int index, KeyColumn other, int otherIndex);

  abstract KeyColumn packValues(int size);

  abstract long getSizeInBytes();

  private static final class Numbers extends KeyColumn {
    private static final long serialVersionUID = 1;

    private final NumberField reader;
    private final @Nullable PackedNumbers packed;
    private long[] values = new long[1];

    Numbers(NumberField reader, @Nullable PackedNumbers packed) {
      this.reader = reader;
      this.packed = packed;
    }

    @Override
    void set(int index, ColumnVector vector, int from, int count) {
      if (reader.bits() != Long.SIZE || vector.hasNull()) {
        super.set(index, vector, from, count);
        return;
      }
      ensureCapacity(index + count);
      for (int i = 0; i < count; i++) {
        values[index + i] = vector.getLong(from + i);
      }
    }

    @Override
    void setValue(int index, SpecializedGetters row, int field) {
      ensureCapacity(index + 1);
      values[index] = reader.read(row, field);
    }

    @Override
    void setEmpty(int index) {
      ensureCapacity(index + 1);
    }

    private void ensureCapacity(int size) {
      if (size > values.length) {
        values = Arrays.copyOf(values, Math.max(size, 4 * values.length));
      }
    }

    private long get(int index) {
      return packed == null ? values[index] : packed.get(index);
    }

    @Override
    int compareValues(int index, KeyColumn other, int otherIndex) {
      return Long.compare(get(index), ((Numbers) other).get(otherIndex));
    }

    @Override
    int searchPacked(KeyColumn other, int from, int end, PackedSearch search) {
      return packed == null || hasNulls() || other.hasNulls()
          ? from
          : search.search(packed, ((Numbers) other).values, from, end);
    }

    @Override
    KeyColumn packValues(int size) {
      return new Numbers(reader, new PackedNumbers(values, size));
    }

    @Override
    long getSizeInBytes() {
      return packed == null ? 8L * values.length : packed.getSizeInBytes();
    }
  }

  private static final class Bytes extends KeyColumn {
    private static final long serialVersionUID = 1;
    private static final int DECIMAL_BYTES = 17;

    private final DataType type;
    private byte[] data = new byte[64];
    private int[] starts = new int[4];

    Bytes(DataType type) {
      this.type = type;
    }

    @Override
    void setValue(int index, SpecializedGetters row, int field) {
      UTF8String value = read(row, field);
      setEmpty(index);
      int start = starts[index];
      int end = Math.addExact(start, value.numBytes());
      if (end > data.length) {
        data = Arrays.copyOf(data, Math.max(end, 2 * data.length));
      }
      value.writeToMemory(data, Platform.BYTE_ARRAY_OFFSET + (long) start);
      starts[index + 1] = end;
    }

    private UTF8String read(SpecializedGetters row, int field) {
      if (type instanceof DecimalType decimal) {
        // Adding a bit above every value makes all of them positive and equally long.
        Decimal value = row.getDecimal(field, decimal.precision(), decimal.scale());
        BigInteger unscaled = value.toJavaBigDecimal().setScale(decimal.scale()).unscaledValue();
        return UTF8String.fromBytes(
            unscaled.add(BigInteger.ONE.shiftLeft(8 * DECIMAL_BYTES - 6)).toByteArray());
      }
      return type instanceof BinaryType
          ? UTF8String.fromBytes(row.getBinary(field))
          : row.getUTF8String(field);
    }

    @Override
    void setEmpty(int index) {
      if (index + 1 == starts.length) {
        starts = Arrays.copyOf(starts, starts.length * 4);
      }
      starts[index + 1] = starts[index];
    }

    @Override
    int compareValues(int index, KeyColumn other, int otherIndex) {
      Bytes that = (Bytes) other;
      return Arrays.compareUnsigned(
          data,
          starts[index],
          starts[index + 1],
          that.data,
          that.starts[otherIndex],
          that.starts[otherIndex + 1]);
    }

    @Override
    KeyColumn packValues(int size) {
      return new SealedBytes(new PackedBytes(data, starts, size));
    }

    @Override
    long getSizeInBytes() {
      return data.length + 4L * starts.length;
    }
  }

  /** It is only ever compared with keys that are searched for. */
  private static final class SealedBytes extends KeyColumn {
    private static final long serialVersionUID = 1;

    private final PackedBytes packed;

    SealedBytes(PackedBytes packed) {
      this.packed = packed;
    }

    @Override
    void setValue(int index, SpecializedGetters row, int field) {
      setEmpty(index);
    }

    @Override
    void setEmpty(int index) {
      throw new IllegalStateException("The keys are sealed");
    }

    @Override
    int compareValues(int index, KeyColumn other, int otherIndex) {
      Bytes that = (Bytes) other;
      return packed.compare(index, that.data, that.starts[otherIndex], that.starts[otherIndex + 1]);
    }

    @Override
    KeyColumn packValues(int size) {
      return this;
    }

    @Override
    long getSizeInBytes() {
      return packed.getSizeInBytes();
    }
  }
}
