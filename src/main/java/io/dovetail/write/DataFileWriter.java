package io.dovetail.write;

import io.dovetail.parquet.FileStatistics;
import io.dovetail.parquet.ParquetOutput;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.NewParquetFile;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.jspecify.annotations.Nullable;

/** One new data file of a table, from its creation to its description for the log. */
final class DataFileWriter implements Closeable {
  private final FileOptions options;
  private final int bucket;
  private final String relativePath;
  private final Path path;
  private final NewParquetFile file;
  private final ParquetOutput parquet;
  private int maxRowBytes;

  DataFileWriter(WriteContext context, int bucket, MessageType schema) throws IOException {
    this.options = context.options();
    this.bucket = bucket;
    String prefix = options.createPrefix();
    relativePath =
        (prefix.isEmpty() ? "" : prefix + "/")
            + DataFileNames.next(context.tableId(), bucket, options.codec());
    path = new Path(context.storage().root(), relativePath);
    file = context.storage().output(path);
    parquet = new ParquetOutput(file, schema, options.codec(), context.storage().conf());
  }

  Path getPath() {
    return path;
  }

  ParquetOutput getParquetOutput() {
    return parquet;
  }

  /** Raises the bound on the size of the file's rows. An unknown size makes the bound unknown. */
  void recordRowSize(int bytes) {
    maxRowBytes =
        maxRowBytes == DataFile.UNKNOWN_SIZE || bytes == DataFile.UNKNOWN_SIZE
            ? DataFile.UNKNOWN_SIZE
            : Math.max(maxRowBytes, bytes);
  }

  WriteResult.NewFile finish(@Nullable DeletionVectorDescriptor deletionVector) throws IOException {
    String statistics =
        FileStatistics.toJson(
            parquet.finish(),
            options.statisticsColumns(),
            options.stringPrefixLength(),
            deletionVector);
    return new WriteResult.NewFile(
        relativePath,
        file.length(),
        System.currentTimeMillis(),
        bucket,
        maxRowBytes,
        statistics,
        deletionVector);
  }

  /** Abandons an unfinished file. */
  @Override
  public void close() throws IOException {
    parquet.close();
  }
}
