package io.dovetail.shuffle;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the blocks of one job's shuffles in memory, so that only the id of each is written. That
 * works where tasks run in the driver's JVM, as under a {@code local} master. An executor elsewhere
 * finds nothing open, and keeps nothing.
 *
 * <p>A block stays until this is closed, so a task can be tried again. No job may read the shuffle
 * after that.
 */
public final class HeldBlocks implements Serializable, AutoCloseable {
  /** Keeps nothing. */
  public static final HeldBlocks NONE = new HeldBlocks(0);

  private static final long serialVersionUID = 1;
  private static final long BLOCK_OVERHEAD = 24;
  private static final Map<UUID, BlockStore> OPEN = new HashMap<>();
  private static long allBytes;

  private static final class BlockStore {
    private final List<byte[]> blocks = new ArrayList<>();

    private long bytes;
  }

  private final UUID id = UUID.randomUUID();
  private final long limit;

  private HeldBlocks(long limit) {
    this.limit = limit;
  }

  /**
   * Begins to keep blocks.
   *
   * @param limit for the blocks of all jobs together
   */
  public static HeldBlocks open(long limit) {
    HeldBlocks held = new HeldBlocks(limit);
    synchronized (OPEN) {
      OPEN.put(held.id, new BlockStore());
    }
    return held;
  }

  /**
   * Keeps a copy of a block's first bytes and returns its id, or null if that exceeds the limit.
   */
  byte @Nullable [] putBlock(byte[] block, int length) {
    if (findStoreWithCapacity(length) == null) {
      return null;
    }
    // Tasks would wait for each other if they copied under the lock.
    byte[] copy = Arrays.copyOf(block, length);
    synchronized (OPEN) {
      BlockStore store = findStoreWithCapacity(copy.length);
      if (store == null) {
        return null;
      }
      store.blocks.add(copy);
      store.bytes += copy.length + BLOCK_OVERHEAD;
      allBytes += copy.length + BLOCK_OVERHEAD;

      return Ints.toByteArray(store.blocks.size() - 1);
    }
  }

  private @Nullable BlockStore findStoreWithCapacity(int length) {
    synchronized (OPEN) {
      return allBytes + length + BLOCK_OVERHEAD <= limit ? OPEN.get(id) : null;
    }
  }

  /** A {@link PackedBlock} is always longer. */
  static boolean isBlockId(byte[] shuffled) {
    return shuffled.length == Integer.BYTES;
  }

  /** The block with an id. It is shared, so do not change it. */
  byte[] getBlock(byte[] blockId) {

    synchronized (OPEN) {
      BlockStore store = requireNonNull(OPEN.get(id), "A task has outlived its job");

      return store.blocks.get(Ints.fromByteArray(blockId));
    }
  }

  /** What all open jobs hold. */
  public static long getHeldBytes() {
    synchronized (OPEN) {
      return allBytes;
    }
  }

  @Override
  public void close() {
    synchronized (OPEN) {
      BlockStore store = OPEN.remove(id);
      if (store != null) {
        allBytes -= store.bytes;
      }
    }
  }
}
