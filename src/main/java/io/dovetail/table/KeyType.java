package io.dovetail.table;

import java.util.Optional;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * How a key, bucket or sequence value is held for comparison. Equality and order of both forms are
 * those of Spark's {@code =} and ORDER BY.
 */
public enum KeyType {
  /** A signed 64-bit number. */
  NUMBER,
  /** Bytes, compared without sign. */
  BYTES;

  /** Empty for a type in which equal values can differ, such as DOUBLE or a collated string. */
  public static Optional<KeyType> of(DataType type) {
    if (type instanceof DecimalType decimal) {
      return Optional.of(decimal.precision() <= Decimal.MAX_LONG_DIGITS() ? NUMBER : BYTES);
    }
    if (type instanceof StringType string) {
      return string.isUTF8BinaryCollation() ? Optional.of(BYTES) : Optional.empty();
    }
    if (type instanceof BinaryType) {
      return Optional.of(BYTES);
    }
    boolean number =
        type instanceof IntegralType
            || type instanceof BooleanType
            || type instanceof DateType
            || type instanceof TimestampType
            || type instanceof TimestampNTZType;
    return number ? Optional.of(NUMBER) : Optional.empty();
  }
}
