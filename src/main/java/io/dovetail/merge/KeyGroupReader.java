package io.dovetail.merge;

import io.dovetail.parquet.PhysicalSchema;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Walks a sorted stream in windows that never split the rows of one key. The last key of each batch
 * may go on in the next, so its rows are copied into a window of their own.
 */
final class KeyGroupReader {
  private final BatchStream source;
  private final BatchKeys sourceKeys;
  private final BatchKeys copyKeys;
  private final RowToColumnConverter copier;
  private final WritableColumnVector[] copies;
  private final ColumnarBatch copy;

  /** The rows of the source's batch from {@code unread} up to {@code size} are in no window yet. */
  private int unread;

  private int size;
  private boolean copied;
  private int start;
  private int end;

  KeyGroupReader(BatchStream source, StructType schema, SortKey key) {
    StructType stored = PhysicalSchema.toStoredColumns(schema);
    this.source = source;
    sourceKeys = new BatchKeys(key);
    copyKeys = new BatchKeys(key);
    copier = new RowToColumnConverter(stored);
    copies = OnHeapColumnVector.allocateColumns(/* capacity= */ 4, stored);
    copy = new ColumnarBatch(copies);
  }

  /** Moves to the next window, which has at least one row. */
  boolean next() {
    if (unread == size && !loadNextBatch()) {
      return false;
    }
    int lastRun = size - 1;
    while (lastRun > unread && sourceKeys.compare(lastRun - 1, sourceKeys, size - 1) == 0) {
      lastRun--;
    }
    copied = lastRun == unread;
    if (copied) {
      start = 0;
      end = copyKeyGroup();
    } else {
      start = unread;
      end = lastRun;
      unread = lastRun;
    }
    return true;
  }

  ColumnarBatch getBatch() {
    return copied ? copy : source.batch();
  }

  BatchKeys getKeys() {
    return copied ? copyKeys : sourceKeys;
  }

  int getStart() {
    return start;
  }

  int getEnd() {
    return end;
  }

  private int copyKeyGroup() {
    for (WritableColumnVector column : copies) {
      column.reset();
    }
    copier.convert(source.batch().getRow(unread++), copies);
    copy.setNumRows(1);
    copyKeys.load(copy);
    int count = 1;
    while ((unread < size || loadNextBatch()) && sourceKeys.compare(unread, copyKeys, 0) == 0) {
      copier.convert(source.batch().getRow(unread++), copies);
      count++;
    }
    copy.setNumRows(count);
    copyKeys.load(copy);
    return count;
  }

  private boolean loadNextBatch() {
    unread = 0;
    size = 0;
    if (source.next()) {
      size = source.batch().numRows();
      sourceKeys.load(source.batch());
    }
    return size > 0;
  }
}
