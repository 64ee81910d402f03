package io.dovetail.parquet;

import java.io.Closeable;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;

/** The chosen rows of one file, one at a time. */
public final class FileRows implements Closeable {
  private final FileBatches batches;
  private int index = -1;
  private int count;

  public FileRows(FileBatches batches) {
    this.batches = batches;
  }

  public boolean next() throws IOException {
    if (++index < count) {
      return true;
    }
    index = 0;
    count = batches.next() ? batches.batch().numRows() : 0;
    return count > 0;
  }

  /** Valid until the next call of {@link #next}. */
  public InternalRow getRow() {
    return batches.batch().getRow(index);
  }

  public int getPosition() {
    return batches.getPosition(index);
  }

  @Override
  public void close() throws IOException {
    batches.close();
  }
}
