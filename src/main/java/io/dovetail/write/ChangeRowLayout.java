package io.dovetail.write;

import io.dovetail.storage.Address;
import io.dovetail.table.ColumnTable;
import java.io.Serializable;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.spark.sql.catalyst.InternalRow;

/** Where a change row has its operation, its file group and the address of a stored row. */
public record ChangeRowLayout(
    OperationReader operation, FileGroupReader fileGroup, int addressOrdinal)
    implements Serializable {
  /** The file group of new rows in a table without buckets, which any number of tasks may write. */
  public static final int ANY_FILE_GROUP = -1;

  private static final int NO_ADDRESS = -1;

  /** Reads a change's operation. */
  public interface OperationReader extends Function<InternalRow, RowOperation>, Serializable {}

  /** Reads a change's file group. */
  public interface FileGroupReader extends ToIntFunction<InternalRow>, Serializable {}

  /**
   * Rows of the table, whose bucket columns give their file group.
   *
   * @param deleteFlag the ordinal of a BOOLEAN that says that the row deletes its key
   */
  public static ChangeRowLayout ofRows(ColumnTable table, Optional<Integer> deleteFlag) {
    int flag = deleteFlag.orElse(-1);
    return new ChangeRowLayout(
        row -> flag >= 0 && row.getBoolean(flag) ? RowOperation.DELETE_BY_KEY : RowOperation.INSERT,
        table.isBucketed()
            ? table.bucketFunction(table.bucketColumns())::of
            : row -> ANY_FILE_GROUP,
        NO_ADDRESS);
  }

  /** Rows that hold only the address of a row to delete. */
  public static ChangeRowLayout ofAddresses() {
    return new ChangeRowLayout(
        row -> RowOperation.DELETE_BY_ADDRESS,
        row -> Address.getFileGroup(row.getLong(0)),
        /* addressOrdinal= */ 0);
  }

  /** Rows with the three in fields of their own. Any negative file group is the unnamed one. */
  public static ChangeRowLayout ofFields(
      int operationOrdinal, int addressOrdinal, int fileGroupOrdinal) {
    return new ChangeRowLayout(
        row -> RowOperation.fromCode(row.getInt(operationOrdinal)),
        row -> Math.max(ANY_FILE_GROUP, row.getInt(fileGroupOrdinal)),
        addressOrdinal);
  }
}
