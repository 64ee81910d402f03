package io.dovetail.write;

import io.dovetail.compat.Scala;
import io.dovetail.runtime.RowBuffers;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.ExternalAppendOnlyUnsafeRowArray;
import org.roaringbitmap.RoaringBitmap;

/** Changes to one file that wait to be applied. They spill to disk if they are many. */
final class PendingChanges implements AutoCloseable {
  private final ExternalAppendOnlyUnsafeRowArray rows = RowBuffers.createSpillableArray();
  private final RoaringBitmap positions = new RoaringBitmap();

  /** Adds the changes that were taken last. */
  void add(FileChanges changes) {
    for (int i = 0; i < changes.chunk().size(); i++) {
      rows.add(changes.chunk().getRow(i));
      positions.add(changes.position(i));
    }
  }

  long size() {
    return rows.length();
  }

  RoaringBitmap positions() {
    return positions;
  }

  Iterator<UnsafeRow> rows() {
    return Scala.iterator(rows.generateIterator());
  }

  @Override
  public void close() {
    rows.clear();
  }
}
