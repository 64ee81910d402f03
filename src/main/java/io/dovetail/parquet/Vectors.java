package io.dovetail.parquet;

import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** Removes rows from a column vector in place. */
final class Vectors {
  private Vectors() {}

  /** Moves the given rows, which ascend, to the front. */
  static void retainRows(WritableColumnVector vector, int[] rows, int count) {
    if (vector.isMissing() || vector.dataType() instanceof NullType) {
      return;
    }
    if (vector.hasDictionary()) {
      retainValues(vector.getDictionaryIds(), rows, count);
    } else {
      retainValues(vector, rows, count);
    }
    if (vector.hasNull()) {
      for (int i = 0; i < count; i++) {
        if (vector.isNullAt(rows[i])) {
          vector.putNull(i);
        } else {
          vector.putNotNull(i);
        }
      }
    }
  }

  private static void retainValues(WritableColumnVector vector, int[] rows, int count) {
    DataType type = vector.dataType();
    if (type instanceof StructType struct) {
      for (int field = 0; field < struct.size(); field++) {
        retainRows(vector.getChild(field), rows, count);
      }
    } else if (type instanceof DoubleType) {
      for (int i = 0; i < count; i++) {
        vector.putDouble(i, vector.getDouble(rows[i]));
      }
    } else if (type instanceof FloatType) {
      for (int i = 0; i < count; i++) {
        vector.putFloat(i, vector.getFloat(rows[i]));
      }
    } else {
      retainNumbers(vector, rows, count);
    }
  }

  private static void retainNumbers(WritableColumnVector vector, int[] rows, int count) {
    switch (getWidth(vector.dataType())) {
      case 8 -> {
        for (int i = 0; i < count; i++) {
          vector.putLong(i, vector.getLong(rows[i]));
        }
      }
      case 4 -> {
        for (int i = 0; i < count; i++) {
          vector.putInt(i, vector.getInt(rows[i]));
        }
      }
      case 2 -> {
        for (int i = 0; i < count; i++) {
          vector.putShort(i, vector.getShort(rows[i]));
        }
      }
      case 1 -> {
        for (int i = 0; i < count; i++) {
          vector.putByte(i, vector.getByte(rows[i]));
        }
      }
      default -> {
        for (int i = 0; i < count; i++) {
          vector.putArray(i, vector.getArrayOffset(rows[i]), vector.getArrayLength(rows[i]));
        }
      }
    }
  }

  /** The bytes of a value in a vector, or 0 where it is an offset and a length. */
  private static int getWidth(DataType type) {
    if (type instanceof DecimalType decimal) {
      return DecimalType.is32BitDecimalType(decimal)
          ? 4
          : DecimalType.is64BitDecimalType(decimal) ? 8 : 0;
    }
    boolean varies =
        type instanceof StringType
            || type instanceof BinaryType
            || type instanceof ArrayType
            || type instanceof MapType;
    return varies ? 0 : type.defaultSize();
  }
}
