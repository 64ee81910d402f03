package io.dovetail.write;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Inserts and deletes whole rows. Changes come file group by file group. Within one, deletions by
 * address are first, and then the other changes in the table's order.
 */
public final class ChangeRows extends WriteTask<InternalRow> {
  /** What to do about a stored row with the key of a row to be written. */
  public enum OnKey {
    /** There is none, or the plan deletes it. */
    IGNORE,
    /** Look it up in the key index, and merge the two. */
    REPLACE,
    /** Look it up in the key index, and fail. */
    REFUSE,
    /** The index cannot find it, so the written files are checked before the commit. */
    REFUSE_AT_COMMIT;

    boolean probesIndex() {
      return this == REPLACE || this == REFUSE;
    }
  }

  private final ChangeRowLayout layout;
  private final OnKey onKey;
  private final List<Expression> checks;

  /**
   * Creates the task.
   *
   * @param checks the table's constraints, bound to a change; each throws if a row breaks it
   */
  public ChangeRows(ChangeRowLayout layout, OnKey onKey, List<Expression> checks) {
    this.layout = layout;
    this.onKey = onKey;
    this.checks = checks;
  }

  @Override
  public boolean needsKeyCheck() {
    return onKey == OnKey.REFUSE_AT_COMMIT;
  }

  @Override
  void write(Iterator<InternalRow> rows, ChangeWriter writer) throws IOException {
    if (!rows.hasNext()) {
      return;
    }
    RowChecks constraints = new RowChecks(checks);
    FileGroupWriter group = null;
    while (rows.hasNext()) {
      InternalRow row = rows.next();
      int fileGroup = layout.fileGroup().applyAsInt(row);
      if (group == null || group.getFileGroup() != fileGroup) {
        if (group != null) {
          group.finish();
        }
        group = new FileGroupWriter(writer, fileGroup, onKey);
      }
      RowOperation operation = layout.operation().apply(row);
      if (operation == RowOperation.DELETE_BY_ADDRESS) {
        group.deleteRow(row.getLong(layout.addressOrdinal()));
        continue;
      }
      if (operation != RowOperation.DELETE_BY_KEY) {
        constraints.check(row);
      }
      group.addChange((UnsafeRow) row, operation);
    }
    requireNonNull(group).finish();
  }
}
