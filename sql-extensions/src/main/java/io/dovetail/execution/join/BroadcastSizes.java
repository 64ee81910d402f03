package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.Scala;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;

/** Estimates what a broadcast's rows take in memory. */
final class BroadcastSizes {
  private BroadcastSizes() {}

  /** Spark's own size includes the unused part of a memory page, which can be 64 MB. */
  static double estimateBytes(BroadcastQueryStageExec stage) {
    Statistics statistics = stage.getRuntimeStatistics();
    double allocatedBytes = statistics.sizeInBytes().doubleValue();
    // Beside its values a row has a null bitmap, a link to the next match and an index entry.
    int rowBytes =
        3 * Long.BYTES
            + list(stage.output()).stream()
                .mapToInt(column -> Math.max(Long.BYTES, column.dataType().defaultSize()))
                .sum();
    return Scala.optional(statistics.rowCount())
        .map(rowCount -> Math.min(allocatedBytes, rowCount.doubleValue() * rowBytes))
        .orElse(allocatedBytes);
  }
}
