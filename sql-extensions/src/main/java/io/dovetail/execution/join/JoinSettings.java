package io.dovetail.execution.join;

import com.google.common.base.Preconditions;
import io.dovetail.table.Settings;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.classic.SparkSession;

/** The {@code spark.dovetail.join.*} settings: the size thresholds that select a join operator. */
public final class JoinSettings {
  public static final String COLOCATED_MAX_BROADCAST_ROWS =
      "spark.dovetail.join.colocated.maxBroadcastRows";
  public static final String ARRAY_MIN_TABLE_ROWS = "spark.dovetail.join.array.minTableRows";
  public static final String ARRAY_MIN_ROWS_PER_INDEX = "spark.dovetail.join.array.minRowsPerIndex";
  public static final String ARRAY_MAX_BROADCAST_SIZE =
      "spark.dovetail.join.array.maxBroadcastSize";
  public static final String PREFETCH_THRESHOLD = "spark.dovetail.join.prefetchThreshold";
  public static final String KEY_RANGE_SIZE = "spark.dovetail.join.keyRangeSize";

  private final Settings settings;

  private JoinSettings(Settings settings) {
    this.settings = settings;
  }

  static JoinSettings of(SparkSession spark) {
    return new JoinSettings(Settings.of(spark));
  }

  /** One thread builds a broadcast's hash table, which past this size is slower than a merge. */
  long colocatedMaxBroadcastRows() {
    return readCount(COLOCATED_MAX_BROADCAST_ROWS, "100000", /* minValue= */ 0);
  }

  long arrayMinTableRows() {
    return readCount(ARRAY_MIN_TABLE_ROWS, "100000", /* minValue= */ 0);
  }

  /** With fewer table rows for each array index, filling the arrays costs more than they save. */
  long arrayMinRowsPerIndex() {
    return readCount(ARRAY_MIN_ROWS_PER_INDEX, "8", /* minValue= */ 1);
  }

  long arrayMaxBroadcastBytes() {
    return readBytes(ARRAY_MAX_BROADCAST_SIZE, "32m", /* minValue= */ 0);
  }

  /** A broadcast of up to this size stays in the CPU cache, so prefetching gains nothing. */
  long prefetchThresholdBytes() {
    return readBytes(PREFETCH_THRESHOLD, "1m", /* minValue= */ 0);
  }

  /** The estimated input of one task of a sorted join. */
  long keyRangeBytes() {
    return readBytes(KEY_RANGE_SIZE, "32m", /* minValue= */ 1);
  }

  private long readCount(String key, String fallback, long minValue) {
    return settings.read(key, fallback, text -> checkAtLeast(Long.parseLong(text), minValue));
  }

  private long readBytes(String key, String fallback, long minValue) {
    return settings.read(
        key, fallback, text -> checkAtLeast(JavaUtils.byteStringAsBytes(text), minValue));
  }

  private static long checkAtLeast(long value, long minValue) {
    Preconditions.checkArgument(value >= minValue, "value %s is below %s", value, minValue);
    return value;
  }
}
