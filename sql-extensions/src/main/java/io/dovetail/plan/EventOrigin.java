package io.dovetail.plan;

/**
 * Where a stream's event comes from, as one number: its source, its rank within the source, and its
 * file or partition, from the high bits down. A rank stands for a commit or a modification time.
 * Two events have an order if they share a file, or have different ranks in one source.
 */
public final class EventOrigin {
  /** In place of a file: the order of the rows says nothing of the order of the events. */
  public static final int UNORDERED = 0;

  private static final int FIELD_BITS = 26;

  private EventOrigin() {}

  public static long of(int source, int rank, int file) {
    return ((long) source << FIELD_BITS | rank) << FIELD_BITS | file;
  }

  public static boolean hasRowOrder(long origin) {
    return (origin & ((1L << FIELD_BITS) - 1)) != UNORDERED;
  }

  public static boolean isSameSource(long origin, long other) {
    return origin >> (2 * FIELD_BITS) == other >> (2 * FIELD_BITS);
  }

  public static boolean hasLowerRank(long origin, long other) {
    return isSameSource(origin, other) && origin >> FIELD_BITS < other >> FIELD_BITS;
  }
}
