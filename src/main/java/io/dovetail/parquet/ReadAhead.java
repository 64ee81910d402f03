package io.dovetail.parquet;

import io.dovetail.storage.DataFile;
import java.util.concurrent.Semaphore;

/**
 * How far one open file's columns read ahead. A local read is cheap and best kept within the
 * processor's cache. A remote one is neither, but a merge has hundreds of columns open at once, so
 * the long reads of a JVM share a tenth of its heap.
 */
final class ReadAhead {
  static final int SHORT_BYTES = 128 << 10;
  private static final int LONG_BYTES = 8 << 20;
  private static final Semaphore LONG_READS =
      new Semaphore((int) (Runtime.getRuntime().maxMemory() / 10 / LONG_BYTES));

  private final DataFile file;
  private int held;

  ReadAhead(DataFile file) {
    this.file = file;
  }

  /** The bytes that a column with much to read may take at a time, until {@link #release}. */
  int acquireLongRead() {
    if (file.isLocal() || file.isFetchedWhole() || !LONG_READS.tryAcquire()) {
      return SHORT_BYTES;
    }
    held++;
    return LONG_BYTES;
  }

  void release() {
    LONG_READS.release(held);
    held = 0;
  }
}
