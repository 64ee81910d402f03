package io.dovetail.write;

import io.dovetail.storage.DataFile;
import io.dovetail.write.WriteResult.Count;
import java.io.IOException;
import java.util.List;

/**
 * Updates each file by the cheaper of two routes. If few of its rows change, {@link RowMover}
 * writes them anew and the old ones are deleted. If many do, {@link ColumnRewriter} encodes only
 * the assigned columns again.
 */
final class RowUpdater {
  private final ChangeWriter writer;
  private final TaskOutput output;
  private final List<Integer> assigned;
  private final RowMover mover;

  RowUpdater(ChangeWriter writer, TaskOutput output, List<Integer> assigned) {
    this.writer = writer;
    this.output = output;
    this.assigned = assigned;
    this.mover = new RowMover(writer, assigned);
  }

  void updateFile(DataFile file, FileChanges changes) throws IOException {
    WriteContext context = writer.getContext();
    long maxMovedRows = (long) Math.ceil(context.rewriteShare() * file.rows());
    boolean mayRewrite = !file.isForeign() && file.rows() <= context.options().maxRecordsPerFile();
    long countBefore = changes.count();
    try (PendingChanges pending = new PendingChanges()) {
      while (changes.nextChunk()) {
        pending.add(changes);
        if (mayRewrite && pending.size() > maxMovedRows) {
          mayRewrite = ColumnRewriter.canRewrite(context.storage(), file);
          if (mayRewrite) {
            changes.replay(pending);
            rewriteColumns(file, changes);
            writer.addCount(Count.COPIED, file.liveRows() - (changes.count() - countBefore));
            return;
          }
        }
      }
      mover.moveRows(file, pending);
      writer.deleteRows(file, pending.positions());
    }
  }

  /** The changes that exceed the copy's memory limit are moved after all. */
  private void rewriteColumns(DataFile file, FileChanges changes) throws IOException {
    DataFileWriter copy = ColumnRewriter.rewrite(file, changes, assigned, output);
    try (PendingChanges remaining = new PendingChanges()) {
      while (changes.nextChunk()) {
        remaining.add(changes);
      }
      if (remaining.size() > 0) {
        mover.moveRows(file, remaining);
      }
      output.replace(file, copy, remaining.positions());
    }
  }

  void flushMovedRows() throws IOException {
    mover.flushRows();
  }
}
