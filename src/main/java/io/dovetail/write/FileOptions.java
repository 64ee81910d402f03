package io.dovetail.write;

import io.dovetail.compat.Scala;
import io.dovetail.log.TableState;
import io.dovetail.parquet.Codecs;
import io.dovetail.shim.DeltaShims;
import io.dovetail.table.Settings;
import java.io.Serializable;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaConfigs;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.delta.util.Utils$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * How new data files are written, from the table's properties and the session's settings.
 *
 * @param randomPrefixLength the length of the random directory name of each file; 0 for none
 * @param statisticsColumns the columns and struct fields whose bounds go into the log
 * @param stringPrefixLength the most characters of a string bound
 */
public record FileOptions(
    CompressionCodecName codec,
    long targetFileBytes,
    long maxRecordsPerFile,
    long rowGroupBytes,
    int randomPrefixLength,
    StructType statisticsColumns,
    int stringPrefixLength)
    implements Serializable {
  /** Keeps a row's position within the 31 bits of an address. */
  private static final long MAX_FILE_ROWS = 1 << 27;

  public static FileOptions of(SparkSession spark, TableState state) {
    SQLConf conf = spark.sessionState().conf();
    Settings settings = Settings.of(spark);
    Metadata metadata = state.metadata();
    long blockBytes =
        state.files().storage().conf().getLong(ParquetOutputFormat.BLOCK_SIZE, Long.MAX_VALUE);
    return new FileOptions(
        Codecs.parseCodec(settings.getCompression(state.table())),
        settings.targetFileBytes(),
        getMaxRecordsPerFile(conf),
        Math.min(
            Math.min(RollingFileWriter.ROW_GROUP_BYTES, settings.targetFileBytes()), blockBytes),
        (Boolean) DeltaConfigs.RANDOMIZE_FILE_PREFIXES().fromMetaData(metadata)
            ? (Integer) DeltaConfigs.RANDOM_PREFIX_LENGTH().fromMetaData(metadata)
            : 0,
        getStatisticsColumns(conf, metadata),
        (Integer)
            Scala.optional(DeltaConfigs.DATA_SKIPPING_STRING_PREFIX_LENGTH().fromMetaData(metadata))
                .orElseGet(() -> conf.getConf(DeltaSQLConf.DATA_SKIPPING_STRING_PREFIX_LENGTH())));
  }

  private static long getMaxRecordsPerFile(SQLConf conf) {
    return conf.maxRecordsPerFile() > 0
        ? Math.min(conf.maxRecordsPerFile(), MAX_FILE_ROWS)
        : MAX_FILE_ROWS;
  }

  private static StructType getStatisticsColumns(SQLConf conf, Metadata metadata) {
    if (!(Boolean) conf.getConf(DeltaSQLConf.DELTA_COLLECT_STATS())) {
      return new StructType();
    }
    return DeltaShims.getStatisticsColumns(metadata);
  }

  /** A new random directory name, or the empty string. */
  String createPrefix() {
    return Utils$.MODULE$.getRandomPrefix(randomPrefixLength);
  }
}
