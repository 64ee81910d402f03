package io.dovetail.index;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A run of keys, stored by column. It holds a block of a file's keys, or the keys to search for.
 * Comparison is that of Spark's ascending order, NULL first.
 */
public final class Keys implements Serializable {
  private final KeyColumn[] columns;
  private final KeyColumn first;
  private int size;

  public Keys(StructType types) {
    this(
        Arrays.stream(types.fields())
            .map(field -> KeyColumn.of(field.dataType()))
            .toArray(KeyColumn[]::new),
        0);
  }

  private Keys(KeyColumn[] columns, int size) {
    this.columns = columns;
    this.size = size;
    first = columns.length == 0 ? KeyColumn.of(DataTypes.LongType) : columns[0];
  }

  public int size() {
    return size;
  }

  public int getColumnCount() {
    return columns.length;
  }

  /** Adds the key that is in the given fields of a row. */
  public void add(SpecializedGetters row, int[] fields) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].set(size, row, fields[i]);
    }
    size++;
  }

  /** Adds some rows of a batch that has just these columns. */
  void add(ColumnarBatch batch, int from, int count) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].set(size, batch.column(i), from, count);
    }
    size += count;
  }

  public void clear() {
    size = 0;
    for (KeyColumn column : columns) {
      column.clear();
    }
  }

  /** Compares the first {@code width} columns of two keys. */
  public int compare(int index, Keys other, int otherIndex, int width) {
    if (width == 1) {
      return first.compare(index, other.first, otherIndex);
    }
    for (int i = 0; i < width; i++) {
      int order = compareColumn(i, index, other, otherIndex);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /**
   * Lists the other keys, from one on, whose first column is among these sealed keys.
   *
   * @return the index of the first that was not examined
   */
  int searchPacked(Keys other, int from, PackedSearch search) {
    return first.searchPacked(other.first, from, other.size, search);
  }

  int compareColumn(int column, int index, Keys other, int otherIndex) {
    return columns[column].compare(index, other.columns[column], otherIndex);
  }

  /** A compact copy. It takes no more keys, and is only ever the left side of a comparison. */
  Keys toPacked() {
    return new Keys(
        Arrays.stream(columns).map(column -> column.toPacked(size)).toArray(KeyColumn[]::new),
        size);
  }

  long getSizeInBytes() {
    return Arrays.stream(columns).mapToLong(KeyColumn::getSizeInBytes).sum();
  }
}
