package io.dovetail.merge;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** The rows of a sorted stream from one key up to, but without, another. */
public final class RangeBatches implements BatchStream {
  private final BatchStream source;
  private final BatchKeys keys;
  private final @Nullable BatchKeys lower;
  private final @Nullable BatchKeys upper;
  private final SelectedRows selected;
  private final ColumnarBatch part;
  private ColumnarBatch batch;
  private boolean passed;

  /** A bound is a row of the key's columns, or null if the range is open at that end. */
  public RangeBatches(
      BatchStream source,
      StructType schema,
      SortKey key,
      @Nullable InternalRow lower,
      @Nullable InternalRow upper) {
    this.source = source;
    this.keys = new BatchKeys(key);
    this.lower = loadBound(key, lower);
    this.upper = loadBound(key, upper);
    this.selected = new SelectedRows(schema, 1);
    this.part = SelectedRows.createBatch(selected);
    this.batch = part;
  }

  @Override
  public boolean next() {
    while (!passed && source.next()) {
      batch = source.batch();
      int size = batch.numRows();
      keys.load(batch);
      int from = lower == null ? 0 : findLowerBound(lower, size);
      int to = upper == null ? size : findLowerBound(upper, size);
      passed = to < size;
      if (from < to) {
        if (to - from < size) {
          sliceBatch(from, to);
        }
        return true;
      }
    }
    return false;
  }

  private int findLowerBound(BatchKeys bound, int size) {
    int low = 0;
    int high = size;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (keys.compare(middle, bound, 0) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private void sliceBatch(int from, int to) {
    selected.bindBatch(0, batch);
    for (int row = from; row < to; row++) {
      selected.selectRow(row - from, row);
    }
    part.setNumRows(to - from);
    batch = part;
  }

  private static @Nullable BatchKeys loadBound(SortKey key, @Nullable InternalRow value) {
    if (value == null) {
      return null;
    }
    BatchKeys bound = new BatchKeys(key);
    bound.load(value);
    return bound;
  }

  @Override
  public ColumnarBatch batch() {
    return batch;
  }
}
