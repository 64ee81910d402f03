package io.dovetail.execution.write;

import io.dovetail.log.TableState;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * What a write did.
 *
 * @param changed the version that the bucket writer changed, if it did
 * @param details the metrics that only the bucket writer can tell
 */
public record WriteSummary(
    long updated,
    long deleted,
    long inserted,
    Optional<TableState> changed,
    Map<WriteSummary.WriteMetric, Long> details) {
  public static final WriteSummary EMPTY = new WriteSummary(0, 0, 0, Optional.empty(), Map.of());

  /** What the SQL tab shows of a write, in order. */
  public enum WriteMetric {
    ROWS_MATCHED,
    ROWS_UPDATED,
    ROWS_DELETED,
    ROWS_INSERTED,
    FILES_PROBED,
    FILES_SKIPPED,
    FILES_WRITTEN,
    /** In milliseconds. */
    COMMIT_TIME;

    public String getLabel() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  public long getMatchedCount() {
    return updated + deleted;
  }
}
