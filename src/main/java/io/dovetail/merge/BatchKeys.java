package io.dovetail.merge;

import static java.util.Objects.requireNonNull;

import io.dovetail.index.Keys;
import io.dovetail.table.KeyType;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** The sort keys of one batch, in a form that is quick to compare. */
final class BatchKeys {
  private final int[] fields;

  /** The width of a first column that is an INT, BIGINT, DATE or TIMESTAMP; else 0. */
  private final int numberBytes;

  /** Holds the keys, unless each is just one such number. */
  private final @Nullable Keys fullKeys;

  private long[] prefixes = new long[1];
  private int leadingNulls;

  BatchKeys(SortKey key) {
    fields = key.fields().stream().mapToInt(Integer::intValue).toArray();
    DataType first = key.types().apply(0).dataType();
    boolean number =
        KeyType.of(first).orElseThrow() == KeyType.NUMBER && !(first instanceof DecimalType);
    numberBytes = number && first.defaultSize() >= Integer.BYTES ? first.defaultSize() : 0;
    fullKeys = numberBytes == 0 || fields.length > 1 ? new Keys(key.types()) : null;
  }

  void load(ColumnarBatch batch) {
    int rows = batch.numRows();
    if (prefixes.length < rows) {
      prefixes = new long[Math.max(rows, 2 * prefixes.length)];
    }
    if (numberBytes > 0) {
      loadPrefixes(batch.column(fields[0]), rows);
    }
    if (fullKeys != null) {
      fullKeys.clear();
      for (int i = 0; i < rows; i++) {
        fullKeys.add(batch.getRow(i), fields);
      }
    }
  }

  private void loadPrefixes(ColumnVector column, int rows) {
    long[] values = prefixes;
    int first = 0;
    while (first < rows && column.isNullAt(first)) {
      values[first++] = Long.MIN_VALUE;
    }
    leadingNulls = first;
    if (numberBytes == Long.BYTES) {
      for (int i = first; i < rows; i++) {
        values[i] = column.getLong(i);
      }
    } else {
      for (int i = first; i < rows; i++) {
        values[i] = column.getInt(i);
      }
    }
  }

  /** Holds one key, given as a row of just the key's columns. */
  void load(InternalRow key) {
    if (numberBytes > 0) {
      leadingNulls = key.isNullAt(0) ? 1 : 0;
      prefixes[0] =
          key.isNullAt(0)
              ? Long.MIN_VALUE
              : numberBytes == Long.BYTES ? key.getLong(0) : key.getInt(0);
    }
    if (fullKeys != null) {
      fullKeys.clear();
      fullKeys.add(key, IntStream.range(0, fields.length).toArray());
    }
  }

  /** A number for a key. Where two of these differ, the keys order as they do. */
  long getPrefix(int row) {
    return prefixes[row];
  }

  int compare(int row, BatchKeys other, int otherRow) {
    long prefix = prefixes[row];
    long otherPrefix = other.prefixes[otherRow];
    if (prefix != otherPrefix) {
      return prefix < otherPrefix ? -1 : 1;
    }
    return fullKeys == null
        ? Boolean.compare(otherRow < other.leadingNulls, row < leadingNulls)
        : fullKeys.compare(row, requireNonNull(other.fullKeys), otherRow, fields.length);
  }

  /** Whether any column of a key in the loaded batch is NULL. */
  boolean hasNull(ColumnarBatch batch, int row) {
    if (fullKeys == null) {
      return row < leadingNulls;
    }
    for (int field : fields) {
      if (batch.column(field).isNullAt(row)) {
        return true;
      }
    }
    return false;
  }
}
