package io.dovetail.parquet;

import io.dovetail.compat.Singletons;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** One new Parquet file, whose column chunks come from our encoders or from another file. */
public final class ParquetOutput implements Closeable {
  private static final int INDEX_VALUE_BYTES = 64;

  /** Spark takes a file with its version in the footer to hold dates as it does. */
  private static final Map<String, String> FOOTER =
      Map.of("org.apache.spark.version", Singletons.sparkVersion());

  private final ParquetFileWriter writer;
  private final Codecs codecs;
  private final BytesInputCompressor compressor;

  public ParquetOutput(
      OutputFile file, MessageType schema, CompressionCodecName codec, Configuration conf)
      throws IOException {
    codecs = new Codecs(conf);
    compressor = codecs.getCompressor(codec);
    writer =
        new ParquetFileWriter(
            file,
            schema,
            ParquetFileWriter.Mode.CREATE,
            /* rowGroupSize= */ 0,
            /* maxPaddingSize= */ 0,
            INDEX_VALUE_BYTES,
            /* statisticsTruncateLength= */ Integer.MAX_VALUE,
            /* pageWriteChecksumEnabled= */ true);
    writer.start();
  }

  static ColumnChunkPageWriteStore createPageStore(
      BytesInputCompressor compressor, MessageType schema) {
    return new ColumnChunkPageWriteStore(
        compressor, schema, HeapByteBufferAllocator.getInstance(), INDEX_VALUE_BYTES);
  }

  public ParquetFileWriter getWriter() {
    return writer;
  }

  public ColumnEncoder createEncoder(StructField column) {
    Optional<FlatType> flat = FlatType.of(column.dataType());
    if (flat.isEmpty()) {
      return new SparkEncoder(column, compressor);
    }
    MessageType schema = SparkEncoder.toParquetSchema(new StructType().add(column));
    return flat.get() == FlatType.BYTES
        ? new BytesEncoder(column.dataType(), schema, compressor)
        : new NumberEncoder(column.dataType(), flat.get(), schema, compressor);
  }

  /** Ends the file, and returns its footer. */
  public ParquetMetadata finish() throws IOException {
    writer.end(FOOTER);
    codecs.release();
    return writer.getFooter();
  }

  /** Gives up an unfinished file. */
  @Override
  public void close() throws IOException {
    writer.close();
  }
}
