package io.dovetail.log;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.dovetail.storage.LocalFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.FileLockInterruptionException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.DeltaLog;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One writer's lock on a table: first among threads, then among processes. */
final class TableWriteLock implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableWriteLock.class);

  private static final LoadingCache<Path, ReentrantLock> LOCKS =
      CacheBuilder.newBuilder()
          .weakValues()
          .build(CacheLoader.from(() -> new ReentrantLock(/* fair= */ true)));

  private final TableRef table;
  private final ReentrantLock threadLock;
  private boolean held;
  private @Nullable FileChannel processLock;

  TableWriteLock(TableRef table) {
    this.table = table;
    this.threadLock = LOCKS.getUnchecked(table.log().dataPath());
  }

  static boolean isHeldByThisThread(DeltaLog log) {
    ReentrantLock lock = LOCKS.getIfPresent(log.dataPath());
    return lock != null && lock.isHeldByCurrentThread();
  }

  /** Waits for the writers ahead. Close the lock even if this throws. */
  @SuppressWarnings("LockNotBeforeTry")
  void acquire() throws InterruptedException {
    threadLock.lockInterruptibly();
    held = true;
    Path file = new Path(table.log().logPath(), ".dovetail.lock");
    if (threadLock.getHoldCount() == 1 && "file".equals(file.toUri().getScheme())) {
      acquireProcessLock(file);
    }
  }

  /**
   * The system frees the lock if its holder dies. The first byte is a queue lock, so that a busy
   * process cannot take the second back at once.
   */
  private void acquireProcessLock(Path file) throws InterruptedException {
    try {
      java.nio.file.Path local = LocalFiles.toLocal(file);
      boolean isNew = !Files.exists(local);
      FileChannel channel =
          FileChannel.open(local, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      processLock = channel;
      if (isNew) {
        LocalFiles.applyUmask(local, table.log().newDeltaHadoopConf());
      }
      FileLock queueLock = channel.lock(0, 1, /* shared= */ false);
      channel.lock(1, 1, /* shared= */ false);
      queueLock.release();
    } catch (FileLockInterruptionException e) {
      Thread.interrupted();
      throw new InterruptedException("Interrupted while waiting to write to " + table);
    } catch (IOException | OverlappingFileLockException e) {
      LOG.debug("Writing to {} without the lock file", table, e);
    }
  }

  /** Never fails, since the statement may have been committed. */
  @Override
  public void close() {
    try {
      if (processLock != null) {
        processLock.close();
      }
    } catch (IOException e) {
      LOG.warn("Could not close the lock file of {}", table, e);
    } finally {
      if (held) {
        threadLock.unlock();
      }
    }
  }
}
