package io.dovetail.parquet;

import com.google.common.collect.Lists;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.NewParquetFile;
import io.dovetail.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructType;

/** Writes Parquet files with our encoders, without a Spark session. */
public final class TestFiles {
  private TestFiles() {}

  public static Storage createStorage(java.nio.file.Path directory) {
    return Storage.of(new Path(directory.toUri()), new Configuration());
  }

  /** Writes {@code rows} into a new file, in row groups of {@code groupSize} rows. */
  public static DataFile writeFile(
      Storage storage,
      StructType schema,
      List<InternalRow> rows,
      int groupSize,
      CompressionCodecName codec)
      throws IOException {
    Path path = new Path(storage.root(), UUID.randomUUID() + ".parquet");
    NewParquetFile file = storage.output(path);
    UnsafeProjection toUnsafe = UnsafeProjection.create(schema);
    try (ParquetOutput output =
        new ParquetOutput(file, SparkEncoder.toParquetSchema(schema), codec, storage.conf())) {
      for (List<InternalRow> group : Lists.partition(rows, groupSize)) {
        output.getWriter().startBlock(group.size());
        for (int field = 0; field < schema.size(); field++) {
          ColumnEncoder encoder = output.createEncoder(schema.apply(field));
          for (List<InternalRow> part : Lists.partition(group, RowChunk.MAX_ROWS)) {
            RowChunk chunk = new RowChunk();
            part.forEach(row -> chunk.add(toUnsafe.apply(row)));
            encoder.write(chunk, field, 0, chunk.size());
          }
          encoder.flushTo(output.getWriter());
        }
        output.getWriter().endBlock();
      }
      output.finish();
    }
    return new DataFile(
        path.toUri(),
        file.length(),
        /* modified= */ 0,
        rows.size(),
        /* bucket= */ 0,
        DataFile.UNKNOWN_SIZE,
        /* deletionVector= */ null);
  }
}
