package io.dovetail.parquet;

import java.util.Optional;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * The column types that we encode and decode ourselves, by how Spark holds them and Parquet stores
 * them. Spark's Parquet code handles all others.
 */
public enum FlatType {
  INT(PrimitiveTypeName.INT32, Integer.BYTES),
  LONG(PrimitiveTypeName.INT64, Long.BYTES),
  FLOAT(PrimitiveTypeName.FLOAT, Float.BYTES),
  DOUBLE(PrimitiveTypeName.DOUBLE, Double.BYTES),
  BYTES(PrimitiveTypeName.BINARY, 0);

  private final PrimitiveTypeName physicalType;
  private final int width;

  FlatType(PrimitiveTypeName physicalType, int width) {
    this.physicalType = physicalType;
    this.width = width;
  }

  public static Optional<FlatType> of(DataType type) {
    if (type instanceof IntegerType
        || type instanceof DateType
        || DecimalType.is32BitDecimalType(type)) {
      return Optional.of(INT);
    }
    if (type instanceof LongType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType
        || DecimalType.is64BitDecimalType(type)) {
      return Optional.of(LONG);
    }
    if (type instanceof FloatType || type instanceof DoubleType) {
      return Optional.of(type instanceof FloatType ? FLOAT : DOUBLE);
    }
    return type instanceof StringType || type instanceof BinaryType
        ? Optional.of(BYTES)
        : Optional.empty();
  }

  public PrimitiveTypeName getPhysicalType() {
    return physicalType;
  }

  /** The bytes of one plain value; 0 if that varies. */
  public int getWidth() {
    return width;
  }
}
