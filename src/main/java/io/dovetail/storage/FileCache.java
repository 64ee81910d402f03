package io.dovetail.storage;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.RemovalNotification;
import com.google.common.primitives.Ints;
import io.dovetail.table.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What this JVM keeps of files: keys, footers, indexes, dictionaries, deletion vectors and small
 * remote files. Files never change, so nothing is ever stale. The least recently used entries go
 * when the byte limit is reached.
 */
public final class FileCache {
  private static final int ENTRY_OVERHEAD = 512;
  private static final int OFFERS_PER_ADMISSION = 8;
  private static final long LIMIT = Settings.cacheBytes();
  private static final AtomicLong BYTES = new AtomicLong();
  private static final AtomicLong OFFERS = new AtomicLong();

  private record Entry(Object value, long bytes) {}

  private static final Cache<Key<?>, Entry> ENTRIES =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(LIMIT)
          .weigher((Key<?> key, Entry entry) -> Ints.saturatedCast(entry.bytes()))
          .expireAfterAccess(Duration.ofHours(1))
          .removalListener((RemovalNotification<Key<?>, Entry> removed) ->
              BYTES.addAndGet(-requireNonNull(removed.getValue()).bytes()))
          .build();

  private FileCache() {}

  /**
   * A file as one principal sees it. A value is only ever returned to the credentials that read it.
   *
   * @param identity the {@link DataFile#identity}
   */
  public record FileId(String credentials, String identity) {}

  /** The name of a value of type T. Implementations are records, equal when they name the same. */
  public interface Key<T> {
    FileId file();

    long bytes(T value);
  }

  /** Reads a value that is not cached. */
  public interface Loader<T> {
    T load() throws IOException;
  }

  @SuppressWarnings("unchecked")
  public static <T> @Nullable T find(Key<T> key) {
    Entry entry = ENTRIES.getIfPresent(key);
    return entry == null ? null : (T) entry.value();
  }

  public static <T> T get(Key<T> key, Loader<T> loader) throws IOException {
    T value = find(key);
    if (value == null) {
      value = loader.load();
      put(key, value);
    }
    return value;
  }

  public static <T> void put(Key<T> key, T value) {
    Entry entry = new Entry(requireNonNull(value), key.bytes(value) + ENTRY_OVERHEAD);
    BYTES.addAndGet(entry.bytes());
    ENTRIES.put(key, entry);
  }

  /**
   * Adds a value if the cache has capacity, and otherwise only now and then. Each statement walks
   * the keys in one order, so a cache that is too small would lose every entry just before its next
   * use.
   */
  public static <T> void offer(Key<T> key, T value) {
    if (BYTES.get() + key.bytes(value) + ENTRY_OVERHEAD <= LIMIT
        || OFFERS.incrementAndGet() % OFFERS_PER_ADMISSION == 0) {
      put(key, value);
    }
  }

  public static void invalidateEntries(Key<?> key) {
    ENTRIES.invalidate(key);
  }

  /** Drops all that belongs to files which are leaving their table. */
  public static void invalidateEntries(Collection<DataFile> files) {
    Set<String> removed = files.stream().map(DataFile::identity).collect(Collectors.toSet());
    if (!removed.isEmpty()) {
      ENTRIES.asMap().keySet().removeIf(key -> removed.contains(key.file().identity()));
    }
  }

  /** What the entries take. */
  public static long bytes() {
    return BYTES.get();
  }

  public static void clear() {
    ENTRIES.invalidateAll();
  }
}
