package io.dovetail.parquet;

import io.dovetail.storage.DataFile;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;

/** Bounds the memory of the batches that are read from files. */
public final class BatchSizes {
  /** A batch exceeds this only by its last row. */
  static final int MAX_BATCH_BYTES = 2 << 20;

  /** Up to this row size, a fixed number of rows bounds a batch well enough. */
  private static final int SMALL_ROW_BYTES = 16 << 10;

  /** The largest row of an open file is held as a fetched page, a decoded page and a vector. */
  private static final int COPIES_PER_ROW = 8;

  private BatchSizes() {}

  /** What a merge holds in memory while it has all these files open. */
  public static long estimateMergeBytes(Stream<DataFile> files) {
    return files
        .mapToLong(file ->
            Math.min(
                    MAX_BATCH_BYTES,
                    Math.min(file.liveRows(), FileBatches.BATCH_ROWS) * file.estimateMaxRowBytes())
                + COPIES_PER_ROW * file.estimateMaxRowBytes())
        .sum();
  }

  /** If not, the strings of each batch have to be measured. */
  static boolean hasSmallRows(DataFile file) {
    return file.maxRowBytes() != DataFile.UNKNOWN_SIZE && file.maxRowBytes() <= SMALL_ROW_BYTES;
  }

  /**
   * The most rows in a batch of the file.
   *
   * @param unmeasured the columns that Spark's reader decodes, which cannot end a batch early
   */
  static int getCapacity(ParquetFile file, List<StructField> unmeasured, Configuration conf) {
    DataFile stored = file.getDataFile();
    long rowBytes =
        hasSmallRows(stored) ? stored.maxRowBytes() : estimateRowBytes(file, unmeasured);
    int configured =
        conf.getInt(SQLConf.PARQUET_VECTORIZED_READER_BATCH_SIZE().key(), FileBatches.BATCH_ROWS);
    return (int)
        Math.max(
            1,
            Math.min(
                Math.min(configured, FileBatches.BATCH_ROWS),
                MAX_BATCH_BYTES / Math.max(1, rowBytes)));
  }

  private static long estimateRowBytes(ParquetFile file, List<StructField> columns) {
    long mean = measureMeanRowBytes(file, columns);
    // One outlier should not slow a whole file down, so it may fill several batches' worth.
    return mean == 0 ? 0 : Math.max(mean, file.getDataFile().maxRowBytes() / COPIES_PER_ROW);
  }

  /** The greatest mean size of the columns in any row group that exceeds a batch; else 0. */
  public static long measureMeanRowBytes(ParquetFile file, List<StructField> columns) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    columns.forEach(column -> names.add(column.name()));
    long rowBytes = 0;
    for (BlockMetaData group : file.getRowGroups()) {
      long bytes =
          group.getColumns().stream()
              .filter(chunk -> names.contains(chunk.getPath().toArray()[0]))
              .mapToLong(ColumnChunkMetaData::getTotalUncompressedSize)
              .sum();
      if (bytes > MAX_BATCH_BYTES) {
        rowBytes = Math.max(rowBytes, 1 + bytes / Math.max(1, group.getRowCount()));
      }
    }
    return rowBytes;
  }
}
