package io.dovetail.execution.join;

import io.dovetail.compat.Scala;
import java.io.Serializable;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.execution.joins.LongHashedRelation;

/** A short range of integers, whose offsets serve as indexes into arrays. */
public record KeySpan(long minValue, int length) implements Serializable {
  private static final int MAX_LENGTH = 1 << 20;
  private static final int MAX_INDEXES_PER_KEY = 4;

  /** The range of a join's keys, if they are unique and fill enough of it. */
  static Optional<KeySpan> of(HashedRelation table) {
    if (!(table instanceof LongHashedRelation) || !table.keyIsUnique()) {
      return Optional.empty();
    }
    LongSummaryStatistics keys = new LongSummaryStatistics();
    Scala.iterator(table.keys()).forEachRemaining(key -> keys.accept(key.getLong(0)));
    long distance = keys.getMax() - keys.getMin();
    long maxLength = Math.min(MAX_LENGTH, MAX_INDEXES_PER_KEY * keys.getCount());
    return Long.compareUnsigned(distance, maxLength) < 0
        ? Optional.of(new KeySpan(keys.getMin(), (int) distance + 1))
        : Optional.empty();
  }

  /** All keys outside the range share the index after its last. */
  int getIndex(long key) {
    long index = key - minValue;
    return index >= 0 && index < length ? (int) index : length;
  }
}
