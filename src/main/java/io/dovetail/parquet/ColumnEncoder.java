package io.dovetail.parquet;

import java.io.IOException;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Buffers one top-level column of a row group, as Parquet pages. */
public interface ColumnEncoder {
  /** Small pages let a reader fetch a few rows cheaply. */
  int PAGE_ROWS = 8_192;

  /** Writes a field from one row of a chunk up to another. */
  void write(RowChunk rows, int field, int from, int to);

  /** Writes the values from one row of a vector up to another. */
  void write(ColumnVector values, int from, int to);

  long getBufferedBytes();

  /** Appends the column's chunks to the open row group. The encoder is not used again. */
  void flushTo(ParquetFileWriter file) throws IOException;
}
