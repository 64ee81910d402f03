package io.dovetail.index;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/** Reads a field that Spark holds as a whole number, whatever its width, as a long. */
record NumberField(int bits, int precision, int scale) implements Serializable {
  private static final int DECIMAL = 0;

  static NumberField of(DataType type) {
    if (type instanceof DecimalType decimal) {
      return new NumberField(DECIMAL, decimal.precision(), decimal.scale());
    }
    return new NumberField(type instanceof BooleanType ? 1 : 8 * type.defaultSize(), 0, 0);
  }

  long read(SpecializedGetters row, int field) {
    return switch (bits) {
      case 64 -> row.getLong(field);
      case 32 -> row.getInt(field);
      case 16 -> row.getShort(field);
      case 8 -> row.getByte(field);
      case 1 -> row.getBoolean(field) ? 1 : 0;
      // Such a row holds a short decimal as its unscaled value, which saves making an object.
      default ->
          row instanceof UnsafeRow
              ? row.getLong(field)
              : row.getDecimal(field, precision, scale).toUnscaledLong();
    };
  }
}
