package io.dovetail.table;

import com.google.common.base.Preconditions;
import io.dovetail.compat.Scala;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;

/** Every {@code spark.dovetail.*} setting, with its default. */
public final class Settings {
  static final String CACHE_SIZE = "spark.dovetail.cache.size";
  public static final String RETRY_TIMEOUT = "spark.dovetail.write.retryTimeout";
  public static final String TARGET_FILE_SIZE = "spark.dovetail.write.targetFileSize";
  public static final String COLUMN_REWRITE_SHARE = "spark.dovetail.write.columnRewriteShare";
  public static final String MEMORY_SHUFFLE_SIZE = "spark.dovetail.write.memoryShuffleSize";
  public static final String LOCK_TIMEOUT = "spark.dovetail.write.lockTimeout";
  public static final String COMPRESSION = "spark.dovetail.write.compression";
  public static final String SYNC = "spark.dovetail.write.sync";
  public static final String DRIVER_ROWS = "spark.dovetail.write.driverRows";
  public static final String KEY_LOOKUP = "spark.dovetail.keyLookup.enabled";
  public static final String AUTO_COMPACTION = "spark.dovetail.autoCompaction.enabled";
  public static final String JOIN_NAMING = "spark.dovetail.joinNaming";
  public static final String COLUMN_SCAN = "spark.dovetail.scan.enabled";

  private final SQLConf conf;

  private Settings(SQLConf conf) {
    this.conf = conf;
  }

  public static Settings of(SparkSession spark) {
    return new Settings(spark.sessionState().conf());
  }

  /** What this JVM may keep of the files that it has read. It is fixed when Spark starts. */
  public static long cacheBytes() {
    SparkEnv env = SparkEnv.get();
    return env == null ? defaultCacheBytes() : cacheBytes(env.conf(), env.executorId());
  }

  static long cacheBytes(SparkConf conf, String executorId) {
    if (!conf.contains(CACHE_SIZE)) {
      return defaultCacheBytes();
    }
    long given = parse(CACHE_SIZE, conf.get(CACHE_SIZE), "1g", JavaUtils::byteStringAsBytes);
    // The size is chosen for executors, whose heap may be many times the driver's.
    return executorId.equals(SparkContext$.MODULE$.DRIVER_IDENTIFIER())
            && !Utils.isLocalMaster(conf)
        ? Math.min(given, defaultCacheBytes())
        : given;
  }

  private static long defaultCacheBytes() {
    return Runtime.getRuntime().maxMemory() / 100 * 15;
  }

  /** Refuses now a setting that tasks would read, and fail on, much later. */
  public static void checkFixed() {
    cacheBytes();
  }

  /** How long a statement keeps trying again after it has lost to other writers. */
  public Duration retryTimeout() {
    return Duration.ofMillis(read(RETRY_TIMEOUT, "10min", JavaUtils::timeStringAsMs));
  }

  /** How long a statement waits for the write lock of its table. */
  public Duration getLockTimeout() {
    return Duration.ofMillis(
        read(LOCK_TIMEOUT, "1h", text -> positive(JavaUtils.timeStringAsMs(text))));
  }

  /** The codec of new files: the write's option, else the table's, else the session's. */
  public String getCompression(ColumnTable table) {
    String fallback =
        table.compression().isEmpty() ? conf.parquetCompressionCodec() : table.compression();
    return conf.getConfString(COMPRESSION, fallback).trim().toLowerCase(Locale.ROOT);
  }

  /**
   * Whether a commit on a local disk is forced to the device. Hadoop's settings hold the session's.
   */
  public static boolean isSyncEnabled(Configuration hadoopConf) {
    return parse(SYNC, hadoopConf.get(SYNC, "true"), "true", Scala::parseBoolean);
  }

  public long targetFileBytes() {
    return read(TARGET_FILE_SIZE, "256m", text -> positive(JavaUtils.byteStringAsBytes(text)));
  }

  private static long positive(long value) {
    Preconditions.checkArgument(value > 0);
    return value;
  }

  /** The share of a file's rows from which an UPDATE rewrites the assigned columns. */
  public double columnRewriteShare() {
    return read(COLUMN_REWRITE_SHARE, "0.1", text -> notNegative(Double.parseDouble(text)));
  }

  private static double notNegative(double value) {
    Preconditions.checkArgument(value >= 0);
    return value;
  }

  /** How many bytes of rows the writes of a local Spark may shuffle in memory. */
  public long memoryShuffleBytes() {
    return read(
        MEMORY_SHUFFLE_SIZE,
        Math.min(256, (Runtime.getRuntime().maxMemory() >> 20) / 16) + "m",
        JavaUtils::byteStringAsBytes);
  }

  /** How many rows that are on the driver already it may write itself, without a job. */
  public int driverRows() {
    return read(DRIVER_ROWS, "100", text -> (int) notNegative(Integer.parseInt(text)));
  }

  public boolean keyLookup() {
    return isOn(KEY_LOOKUP);
  }

  public boolean autoCompaction() {
    return isOn(AUTO_COMPACTION);
  }

  public boolean columnScan() {
    return isOn(COLUMN_SCAN);
  }

  private boolean isOn(String key) {
    return read(key, "true", text -> Scala.parseBoolean(text));
  }

  /** Parses the value of {@code key}, or {@code fallback} if the session does not set it. */
  public <T> T read(String key, String fallback, Function<String, T> parser) {
    return parse(key, conf.getConfString(key, fallback), fallback, parser);
  }

  private static <T> T parse(String key, String text, String example, Function<String, T> parser) {
    try {
      return parser.apply(text.trim());
    } catch (IllegalArgumentException e) {
      throw TableErrors.badSetting(key, text, example);
    }
  }
}
