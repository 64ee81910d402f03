package io.dovetail.merge;

import io.dovetail.parquet.FileBatches;
import java.util.Arrays;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Rows picked from some batches with the same columns. No value is copied. */
final class SelectedRows {
  static final int CAPACITY = FileBatches.BATCH_ROWS;

  private final int[] sources = new int[CAPACITY];
  private final int[] rows = new int[CAPACITY];
  private final SelectedVector[] columns;

  SelectedRows(StructType schema, int sourceCount) {
    columns =
        Arrays.stream(schema.fields())
            .map(field -> new SelectedVector(field.dataType(), sourceCount, sources, rows))
            .toArray(SelectedVector[]::new);
  }

  /** Says which batch a source's rows are in from now on. */
  void bindBatch(int source, ColumnarBatch batch) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].bindVector(source, batch.column(i));
    }
  }

  void selectRow(int index, int source, int row) {
    sources[index] = source;
    rows[index] = row;
  }

  /** Picks from the only source. */
  void selectRow(int index, int row) {
    rows[index] = row;
  }

  /** A batch with the columns of all these, side by side. Its caller sets the number of rows. */
  static ColumnarBatch createBatch(SelectedRows... parts) {
    return new ColumnarBatch(
        Arrays.stream(parts)
            .flatMap(part -> Arrays.stream(part.columns))
            .toArray(ColumnVector[]::new));
  }
}
