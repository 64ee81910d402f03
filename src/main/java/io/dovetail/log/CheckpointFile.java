package io.dovetail.log;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.Scala;
import io.dovetail.compat.Singletons;
import io.dovetail.parquet.ParquetSettings;
import io.dovetail.storage.NewParquetFile;
import io.dovetail.table.TableCapabilities;
import io.dovetail.table.TableOperation;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.ReadSupport;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.OutputFile;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport;
import org.apache.spark.sql.internal.LegacyBehaviorPolicy;
import org.apache.spark.sql.internal.SQLConf;

/** Reads and writes classic checkpoints on the driver, a row at a time and without a Spark job. */
final class CheckpointFile {
  /** A larger checkpoint, or more commits since, are worth the jobs that Delta runs for them. */
  private static final long MAX_BYTES = 32L << 20;

  /** Takes a row of {@link ActionRows#SCHEMA}, which is valid during the call. */
  interface RowConsumer {
    void accept(InternalRow row) throws IOException;
  }

  private CheckpointFile() {}

  /** Whether the snapshot's last checkpoint and its next one are for this class. */
  static boolean suits(Snapshot snapshot) {
    return TableCapabilities.supportsOperation(
            SparkSession.active(), snapshot, TableOperation.CHECKPOINT)
        && Singletons.hasClassicCheckpoints(snapshot.protocol())
        && sizes(snapshot).allMatch(bytes -> bytes <= MAX_BYTES);
  }

  /**
   * The size of the snapshot's last checkpoint, sidecars included, and that of the commits since.
   */
  static LongStream sizes(Snapshot snapshot) {
    return LongStream.of(
        snapshot.checkpointProvider().effectiveCheckpointSizeInBytes(),
        list(snapshot.logSegment().deltas()).stream().mapToLong(FileStatus::getLen).sum());
  }

  /** Reads the snapshot's last checkpoint, if it has one. */
  static void read(Snapshot snapshot, Configuration conf, RowConsumer rows) throws IOException {
    for (FileStatus part : parts(snapshot)) {
      ParquetReader.Builder<InternalRow> builder =
          new ParquetReader.Builder<>(HadoopInputFile.fromStatus(part, conf)) {
            @Override
            protected ReadSupport<InternalRow> getReadSupport() {
              RebaseDateTime.RebaseSpec asWritten =
                  new RebaseDateTime.RebaseSpec(LegacyBehaviorPolicy.CORRECTED(), Scala.none());
              return new ParquetReadSupport(
                  /* convertTz= */ Scala.none(),
                  /* enableVectorizedReader= */ false,
                  asWritten,
                  asWritten);
            }
          };
      try (ParquetReader<InternalRow> reader =
          builder.withConf(ParquetSettings.forReading(ActionRows.SCHEMA)).build()) {
        for (InternalRow row = reader.read(); row != null; row = reader.read()) {
          rows.accept(row);
        }
      }
    }
  }

  static ParquetWriter<InternalRow> create(Path path, Configuration conf) throws IOException {
    return new Builder(NewParquetFile.at(path, conf))
        .withConf(ParquetSettings.forWriting(ActionRows.SCHEMA))
        .withCompressionCodec(CompressionCodecName.SNAPPY)
        .build();
  }

  private static List<FileStatus> parts(Snapshot snapshot) {
    return list(snapshot.logSegment().checkpointProvider().topLevelFiles());
  }

  private static final class Builder extends ParquetWriter.Builder<InternalRow, Builder> {
    Builder(OutputFile file) {
      super(file);
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    @SuppressWarnings("deprecation") // It is the one that is abstract.
    protected WriteSupport<InternalRow> getWriteSupport(Configuration conf) {
      return SQLConf.withExistingConf(ParquetSettings.FORMAT, ParquetWriteSupport::new);
    }
  }
}
