package io.dovetail.merge;

import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * The inner join of two sorted streams, in key order. A joined batch is a view of one batch of
 * each.
 *
 * <p>Both sides may repeat a key, but all rows of one key of the {@code bufferedSide} side are held
 * in memory. It is meant for a table's own key.
 */
public final class SortedJoiner implements BatchStream {
  /** A stream whose rows ascend by the join's keys. */
  public record Side(BatchStream batches, StructType schema, SortKey key) {}

  private final BatchStream streamedSide;
  private final BatchKeys streamedKeys;
  private final KeyGroupReader keyGroups;
  private final SelectedRows streamedRows;
  private final SelectedRows bufferedRows;
  private final ColumnarBatch batch;

  private int streamedRow;
  private int streamedEnd;
  private int runStart;
  private int bufferedEnd;

  /**
   * How many rows of the current run have been paired with the current row of {@code streamedSide}.
   */
  private int paired;

  /** The result has the columns of {@code streamedSide}, then those of {@code bufferedSide}. */
  public SortedJoiner(Side streamedSide, Side bufferedSide) {
    this.streamedSide = streamedSide.batches();
    streamedKeys = new BatchKeys(streamedSide.key());
    keyGroups =
        new KeyGroupReader(bufferedSide.batches(), bufferedSide.schema(), bufferedSide.key());
    streamedRows = new SelectedRows(streamedSide.schema(), 1);
    bufferedRows = new SelectedRows(bufferedSide.schema(), 1);
    batch = SelectedRows.createBatch(streamedRows, bufferedRows);
  }

  /** Whether the {@code bufferedSide} side can have these columns: Spark copies only some types. */
  public static boolean canBuffer(StructType schema) {
    try {
      new RowToColumnConverter(schema);
      return true;
    } catch (UnsupportedOperationException e) {
      return false;
    }
  }

  @Override
  public boolean next() {
    int count = 0;
    while (count == 0
        && (runStart < bufferedEnd || advanceBuffered())
        && (streamedRow < streamedEnd || advanceStreamed())) {
      count = matchRows();
    }
    batch.setNumRows(count);
    return count > 0;
  }

  private int matchRows() {
    BatchKeys own = streamedKeys;
    BatchKeys other = keyGroups.getKeys();
    ColumnarBatch rows = streamedSide.batch();
    int row = streamedRow;
    int run = runStart;
    int count = 0;
    while (row < streamedEnd && run < bufferedEnd && count < SelectedRows.CAPACITY) {
      int order = own.compare(row, other, run);
      if (order > 0) {
        run++;
      } else if (order < 0 || own.hasNull(rows, row)) {
        row++;
      } else {
        int bufferedRow = run + paired;
        streamedRows.selectRow(count, row);
        bufferedRows.selectRow(count++, bufferedRow);
        if (bufferedRow + 1 < bufferedEnd && other.compare(bufferedRow + 1, other, run) == 0) {
          paired++;
        } else {
          paired = 0;
          row++;
        }
      }
    }
    streamedRow = row;
    runStart = run;
    return count;
  }

  private boolean advanceStreamed() {
    if (!streamedSide.next()) {
      return false;
    }
    streamedKeys.load(streamedSide.batch());
    streamedRows.bindBatch(0, streamedSide.batch());
    streamedRow = 0;
    streamedEnd = streamedSide.batch().numRows();
    return true;
  }

  private boolean advanceBuffered() {
    if (!keyGroups.next()) {
      return false;
    }
    bufferedRows.bindBatch(0, keyGroups.getBatch());
    runStart = keyGroups.getStart();
    bufferedEnd = keyGroups.getEnd();
    return true;
  }

  @Override
  public ColumnarBatch batch() {
    return batch;
  }
}
