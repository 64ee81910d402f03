package io.dovetail.merge;

import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * One column of {@link SelectedRows}: a view that reads each value from the vector that holds it.
 */
final class SelectedVector extends ColumnVector {
  private final ColumnVector[] vectors;
  private final int[] sources;
  private final int[] rows;
  private final SelectedVector[] children;

  SelectedVector(DataType type, int sourceCount, int[] sources, int[] rows) {
    super(type);
    this.vectors = new ColumnVector[sourceCount];
    this.sources = sources;
    this.rows = rows;
    this.children =
        getChildTypes(dataType())
            .map(child -> new SelectedVector(child, sourceCount, sources, rows))
            .toArray(SelectedVector[]::new);
  }

  /** The parts that Spark reads through {@link #getChild}. */
  private static Stream<DataType> getChildTypes(DataType type) {
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).map(StructField::dataType);
    }
    return type instanceof VariantType
        ? Stream.of(DataTypes.BinaryType, DataTypes.BinaryType)
        : Stream.of();
  }

  void bindVector(int source, ColumnVector vector) {
    vectors[source] = vector;
    for (int i = 0; i < children.length; i++) {
      children[i].bindVector(source, vector.getChild(i));
    }
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }

  /** A view does not know its length, so it must allow for NULLs. */
  @Override
  public boolean hasNull() {
    return true;
  }

  @Override
  public int numNulls() {
    throw new UnsupportedOperationException("A view does not count its NULLs");
  }

  @Override
  public boolean isNullAt(int index) {
    return vectors[sources[index]].isNullAt(rows[index]);
  }

  @Override
  public boolean getBoolean(int index) {
    return vectors[sources[index]].getBoolean(rows[index]);
  }

  @Override
  public byte getByte(int index) {
    return vectors[sources[index]].getByte(rows[index]);
  }

  @Override
  public short getShort(int index) {
    return vectors[sources[index]].getShort(rows[index]);
  }

  @Override
  public int getInt(int index) {
    return vectors[sources[index]].getInt(rows[index]);
  }

  @Override
  public long getLong(int index) {
    return vectors[sources[index]].getLong(rows[index]);
  }

  @Override
  public float getFloat(int index) {
    return vectors[sources[index]].getFloat(rows[index]);
  }

  @Override
  public double getDouble(int index) {
    return vectors[sources[index]].getDouble(rows[index]);
  }

  @Override
  public Decimal getDecimal(int index, int precision, int scale) {
    return vectors[sources[index]].getDecimal(rows[index], precision, scale);
  }

  @Override
  public UTF8String getUTF8String(int index) {
    return vectors[sources[index]].getUTF8String(rows[index]);
  }

  @Override
  public byte[] getBinary(int index) {
    return vectors[sources[index]].getBinary(rows[index]);
  }

  @Override
  public ColumnarArray getArray(int index) {
    return vectors[sources[index]].getArray(rows[index]);
  }

  @Override
  public ColumnarMap getMap(int index) {
    return vectors[sources[index]].getMap(rows[index]);
  }

  /** The vectors belong to their readers. */
  @Override
  public void close() {}
}
