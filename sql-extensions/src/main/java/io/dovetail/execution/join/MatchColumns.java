package io.dovetail.execution.join;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.dovetail.parquet.FileBatches;
import io.dovetail.parquet.FlatType;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Finds one task's matches in a broadcast that is held as columns, with each row at its key's index
 * and NULLs at the others. It copies a column at a time, so that the waits for memory overlap.
 */
final class MatchColumns {
  /** An executor's tasks share the columns, which last no longer than those tasks need them. */
  private static final Cache<HashedRelation, OnHeapColumnVector[]> BUILT =
      CacheBuilder.newBuilder().weakKeys().weakValues().build();

  private final KeySpan span;
  private final OnHeapColumnVector[] byIndex;
  private final OnHeapColumnVector[] matches;
  private final int matchKey;
  private final int[] indexes = new int[FileBatches.BATCH_ROWS];

  /**
   * Prepares a task's lookups.
   *
   * @param nullable the broadcast's columns
   * @param matchKey which of them is the key
   */
  MatchColumns(HashedRelation table, KeySpan span, StructType nullable, int matchKey) {
    this.span = span;
    this.matchKey = matchKey;
    byIndex =
        BUILT.asMap().computeIfAbsent(table, key -> build(key.asReadOnlyCopy(), span, nullable));
    matches = OnHeapColumnVector.allocateColumns(FileBatches.BATCH_ROWS, nullable);
  }

  static boolean supportsType(DataType type) {
    return FlatType.of(type).filter(flat -> flat != FlatType.BYTES).isPresent();
  }

  private static OnHeapColumnVector[] build(
      HashedRelation table, KeySpan span, StructType nullable) {
    OnHeapColumnVector[] columns = OnHeapColumnVector.allocateColumns(span.length() + 1, nullable);
    RowToColumnConverter appender = new RowToColumnConverter(nullable);
    InternalRow absent = new GenericInternalRow(nullable.size());
    for (int index = 0; index < span.length(); index++) {
      InternalRow row = table.getValue(span.minValue() + index);
      appender.convert(Objects.requireNonNullElse(row, absent), columns);
    }
    appender.convert(absent, columns);
    return columns;
  }

  /** The batch with the matches of one of its columns beside it. Valid until the next call. */
  ColumnarBatch addTo(ColumnarBatch batch, int keyField) {
    int rows = batch.numRows();
    findIndexes(batch.column(keyField), rows);
    for (int i = 0; i < matches.length; i++) {
      matches[i].reset();
      copyNulls(byIndex[i], matches[i], rows);
      if (i == matchKey) {
        fillKeys(matches[i], rows);
      } else {
        copyValues(byIndex[i], matches[i], rows);
      }
    }
    ColumnVector[] all = new ColumnVector[batch.numCols() + matches.length];
    for (int i = 0; i < all.length; i++) {
      all[i] = i < batch.numCols() ? batch.column(i) : matches[i - batch.numCols()];
    }
    return new ColumnarBatch(all, rows);
  }

  private void findIndexes(ColumnVector keys, int rows) {
    boolean isLong = keys.dataType() instanceof LongType;
    for (int i = 0; i < rows; i++) {
      indexes[i] =
          keys.isNullAt(i)
              ? span.length()
              : span.getIndex(isLong ? keys.getLong(i) : keys.getInt(i));
    }
  }

  private void copyNulls(OnHeapColumnVector from, OnHeapColumnVector into, int rows) {
    for (int i = 0; i < rows; i++) {
      if (from.isNullAt(indexes[i])) {
        into.putNull(i);
      }
    }
  }

  /** A key follows from its index, which saves fetching it. */
  private void fillKeys(OnHeapColumnVector into, int rows) {
    boolean isLong = into.dataType() instanceof LongType;
    for (int i = 0; i < rows; i++) {
      if (isLong) {
        into.putLong(i, span.minValue() + indexes[i]);
      } else {
        into.putInt(i, (int) (span.minValue() + indexes[i]));
      }
    }
  }

  private void copyValues(OnHeapColumnVector from, OnHeapColumnVector into, int rows) {
    FlatType type = FlatType.of(from.dataType()).orElseThrow();
    for (int i = 0; i < rows; i++) {
      switch (type) {
        case INT -> into.putInt(i, from.getInt(indexes[i]));
        case FLOAT -> into.putFloat(i, from.getFloat(indexes[i]));
        case DOUBLE -> into.putDouble(i, from.getDouble(indexes[i]));
        default -> into.putLong(i, from.getLong(indexes[i]));
      }
    }
  }
}
