package io.dovetail.connectors;

import java.util.Comparator;

/**
 * Where one part of a micro-batch stands in its source's own order.
 *
 * @param source names the parts whose ranks can be compared
 * @param rank a commit version or a modification time
 * @param file a file or a partition whose rows are in order; empty if they are not
 * @param offset where the part starts in its file
 */
record EventPosition(String source, long rank, String file, long offset) {
  static final EventPosition UNORDERED = new EventPosition("", 0, "", 0);
  static final Comparator<EventPosition> ORDER =
      Comparator.comparing(EventPosition::source)
          .thenComparingLong(EventPosition::rank)
          .thenComparing(EventPosition::file)
          .thenComparingLong(EventPosition::offset);
}
