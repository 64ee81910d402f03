package io.dovetail.write;

import static java.util.Objects.requireNonNull;

import io.dovetail.parquet.ColumnEncoder;
import io.dovetail.parquet.PhysicalSchema;
import io.dovetail.parquet.RowChunk;
import io.dovetail.parquet.SparkEncoder;
import java.io.IOException;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Writes the rows of one bucket, in the order given, into files of the target size. */
final class RollingFileWriter {
  /** Row groups are held in memory by every core at once. */
  static final long ROW_GROUP_BYTES =
      Math.min(
          128L << 20,
          Math.max(
              8L << 20,
              Runtime.getRuntime().maxMemory() / 16 / Runtime.getRuntime().availableProcessors()));

  private static final int ROWS_BETWEEN_SIZE_CHECKS = 32;
  private static final int SMALL_ROWS_BETWEEN_SIZE_CHECKS = 512;
  private static final int SMALL_ROW_BYTES = 4 << 10;
  private static final int MAX_GROUP_ROWS = 1 << 21;

  private final TaskOutput output;
  private final int bucket;
  private final StructType schema;
  private final ColumnEncoder[] encoders;
  private @Nullable DataFileWriter file;
  private long bufferedBytes;
  private int groupRows;
  private int fileRows;

  RollingFileWriter(TaskOutput output, int bucket) {
    this.output = output;
    this.bucket = bucket;
    this.schema = PhysicalSchema.toStoredColumns(output.getContext().table().schema());
    this.encoders = new ColumnEncoder[schema.size()];
  }

  /** Hands some values of one column to its encoder. */
  private interface Columns {
    void write(int column, int from, int to);
  }

  /** Writes the first fields of the rows, one for each column of the table. */
  void write(RowChunk rows) throws IOException {
    write(
        rows.size(),
        rows.getMaxRowBytes(),
        (column, from, to) -> encoders[column].write(rows, column, from, to));
  }

  /** Writes a batch of the table's columns. */
  void write(ColumnarBatch batch, int maxRowBytes) throws IOException {
    write(
        batch.numRows(),
        maxRowBytes,
        (column, from, to) -> encoders[column].write(batch.column(column), from, to));
  }

  private void write(int rows, int maxRowBytes, Columns columns) throws IOException {
    long maxFileRows = output.getContext().options().maxRecordsPerFile();
    for (int from = 0, to = 0; from < rows; from = to) {
      if (groupRows == 0) {
        startGroup();
      }
      boolean small = bufferedBytes < (long) groupRows * SMALL_ROW_BYTES;
      to =
          Math.min(
              rows, from + (small ? SMALL_ROWS_BETWEEN_SIZE_CHECKS : ROWS_BETWEEN_SIZE_CHECKS));
      to = (int) Math.min(to, from + maxFileRows - fileRows - groupRows);
      requireNonNull(file).recordRowSize(maxRowBytes);
      bufferedBytes = 0;
      for (int i = 0; i < encoders.length; i++) {
        columns.write(i, from, to);
        bufferedBytes += encoders[i].getBufferedBytes();
      }
      groupRows += to - from;
      endIfFull();
    }
  }

  void finish() throws IOException {
    if (file != null) {
      endGroup(file);
      output.add(file, /* deletionVector= */ null);
      file = null;
      fileRows = 0;
    }
  }

  private void startGroup() throws IOException {
    if (file == null) {
      file = output.create(bucket, SparkEncoder.toParquetSchema(schema));
    }
    for (int i = 0; i < encoders.length; i++) {
      encoders[i] = file.getParquetOutput().createEncoder(schema.apply(i));
    }
  }

  private void endIfFull() throws IOException {
    DataFileWriter current = requireNonNull(file);
    FileOptions options = output.getContext().options();
    if (fileRows + groupRows >= options.maxRecordsPerFile()) {
      finish();
    } else if (bufferedBytes >= options.rowGroupBytes() || groupRows >= MAX_GROUP_ROWS) {
      endGroup(current);
      if (current.getParquetOutput().getWriter().getPos() >= options.targetFileBytes()) {
        finish();
      }
    }
  }

  private void endGroup(DataFileWriter current) throws IOException {
    if (groupRows > 0) {
      current.getParquetOutput().getWriter().startBlock(groupRows);
      for (ColumnEncoder encoder : encoders) {
        encoder.flushTo(current.getParquetOutput().getWriter());
      }
      current.getParquetOutput().getWriter().endBlock();
      fileRows += groupRows;
      groupRows = 0;
    }
  }
}
