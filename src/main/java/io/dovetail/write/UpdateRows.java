package io.dovetail.write;

import io.dovetail.storage.Address;
import io.dovetail.storage.DataFile;
import io.dovetail.write.WriteResult.Count;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * Assigns columns outside the key and the bucket columns, so that no row changes its bucket. A
 * change is the new values followed by the row's address. Changes come in address order, one for
 * each row.
 */
public final class UpdateRows extends WriteTask<InternalRow> {
  private final List<Integer> assigned;
  private final List<Expression> checks;

  /**
   * Creates the task.
   *
   * @param assigned the table's column for each new value
   * @param checks the table's constraints, bound to a change
   */
  public UpdateRows(List<Integer> assigned, List<Expression> checks) {
    this.assigned = assigned;
    this.checks = checks;
  }

  @Override
  void write(Iterator<InternalRow> rows, ChangeWriter writer) throws IOException {
    FileChanges changes = new FileChanges(rows, new RowChecks(checks));
    int currentGroup = ChangeRowLayout.ANY_FILE_GROUP;
    while (changes.nextFile()) {
      DataFile file = writer.getContext().files().getFileAt(changes.fileStart());
      int fileGroup = Address.getFileGroup(changes.fileStart());
      if (fileGroup != currentGroup) {
        writer.startFileGroup(fileGroup, file.bucket());
        currentGroup = fileGroup;
      }
      writer.updateRows(file, changes, assigned);
    }
    writer.addCount(Count.UPDATED, changes.count());
  }
}
