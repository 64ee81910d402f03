package io.dovetail.parquet;

import io.dovetail.compat.Scala;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.reflect.Field;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.RebaseDateTime.RebaseSpec;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.datasources.parquet.SpecificParquetRecordReaderBase;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedParquetRecordReader;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Spark's vectorized Parquet reader, made to decode exactly the rows that we choose. It skips rows
 * for Parquet's page filters; we hand it our own row ranges instead.
 */
public final class SparkDecoder extends VectorizedParquetRecordReader {
  private static final Field ROW_GROUP_SOURCE = findRowGroupField();
  private static final Set<Encoding> DELTA_ENCODINGS =
      Set.of(
          Encoding.DELTA_BINARY_PACKED,
          Encoding.DELTA_LENGTH_BYTE_ARRAY,
          Encoding.DELTA_BYTE_ARRAY);

  private SparkDecoder(
      @Nullable ZoneId int96Zone, RebaseSpec dates, RebaseSpec int96, int batchRows) {
    super(
        int96Zone,
        dates.mode().toString(),
        dates.timeZone(),
        int96.mode().toString(),
        int96.timeZone(),
        /* useOffHeap= */ false,
        batchRows);
  }

  /** How a file's dates before 1582 are to be read. */
  public static RebaseSpec getRebaseSpec(ParquetFile file, Configuration conf) {
    return DataSourceUtils.datetimeRebaseSpec(
        file.getFooter().getFileMetaData().getKeyValueMetaData()::get,
        getRebaseMode(conf, SQLConf.PARQUET_REBASE_MODE_IN_READ().key()));
  }

  static boolean hasModernCalendar(ParquetFile file, Configuration conf) {
    return getRebaseSpec(file, conf).mode().toString().equals("CORRECTED");
  }

  /**
   * Whether part of a row group can be left out. Spark's reader cannot skip in a VOID column, and
   * in delta-encoded values a skip can make it lose its position and return wrong ones.
   */
  static boolean canSkip(ParquetFile file, StructType columns) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(List.of(columns.fieldNames()));
    return file.hasPageIndex()
        && !columns.existsRecursively(NullType.class::isInstance)
        && file.getRowGroups().stream()
            .flatMap(group -> group.getColumns().stream())
            .filter(chunk -> names.contains(chunk.getPath().toArray()[0]))
            .allMatch(chunk -> Collections.disjoint(chunk.getEncodings(), DELTA_ENCODINGS));
  }

  /** Rows may leave out part of a row group only if {@link #canSkip} holds. */
  static SparkDecoder open(
      ParquetFile file, StructType columns, RoaringBitmap rows, int batchRows, Configuration conf)
      throws IOException {
    SparkDecoder decoder =
        new SparkDecoder(
            getInt96Zone(file, conf),
            getRebaseSpec(file, conf),
            DataSourceUtils.int96RebaseSpec(
                file.getFooter().getFileMetaData().getKeyValueMetaData()::get,
                getRebaseMode(conf, SQLConf.PARQUET_INT96_REBASE_MODE_IN_READ().key())),
            batchRows);
    try {
      decoder.start(file, rows, new JobConf(ParquetSettings.forReading(columns)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return decoder;
  }

  /** The zone by which Spark can be told to shift the INT96 timestamps of other writers. */
  private static @Nullable ZoneId getInt96Zone(ParquetFile file, Configuration conf) {
    return conf.getBoolean(SQLConf.PARQUET_INT96_TIMESTAMP_CONVERSION().key(), false)
            && !file.isFromParquetJava()
        ? DateTimeUtils.getZoneId(conf.get(SQLConf.SESSION_LOCAL_TIMEZONE().key()))
        : null;
  }

  private static String getRebaseMode(Configuration conf, String key) {
    return conf.get(key, "CORRECTED").toUpperCase(Locale.ROOT);
  }

  private void start(ParquetFile source, RoaringBitmap rows, JobConf settings)
      throws IOException, InterruptedException, IllegalAccessException {
    Path unusedPath = new Path("/");
    initialize(
        new FileSplit(unusedPath, 0, source.getInput().getLength(), new String[0]),
        new TaskAttemptContextImpl(settings, new TaskAttemptID()),
        // Spark needs one of these, but reads through the stream.
        Scala.some(
            HadoopInputFile.fromStatus(new FileStatus(0, false, 0, 0, 0, unusedPath), settings)),
        Scala.some(source.getStream()),
        Scala.some(source.getFooter()));

    totalRowCount = rows.getLongCardinality();
    RowGroups groups = new RowGroups(source, requestedSchema, rows);
    ROW_GROUP_SOURCE.set(
        this,
        Scala.proxy(
            ROW_GROUP_SOURCE.getType(),
            (proxy, method, args) -> method.getName().equals("close") ? null : groups.next()));
  }

  /** Spark's interface for a source of row groups is private to its package. */
  private static Field findRowGroupField() {
    try {
      Field field = SpecificParquetRecordReaderBase.class.getDeclaredField("reader");
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(e);
    }
  }
}
