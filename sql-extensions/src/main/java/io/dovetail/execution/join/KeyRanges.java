package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the keys of a join into ascending ranges of about equal size. Several operators of one plan
 * share one instance, so that they agree on the ranges. The driver chooses them when the first of
 * those runs, and tasks receive the outcome.
 */
final class KeyRanges implements Serializable {
  /** Draws about so many keys, evenly from the rows to be joined. */
  interface Sampler {
    List<InternalRow> sample(int size) throws IOException;
  }

  private static final int SAMPLES_PER_RANGE = 100;
  private static final int MAX_SAMPLES = 100_000;

  private final List<DataType> types;
  private final int count;
  private final transient Sampler sampler;
  private @Nullable List<InternalRow> bounds;

  KeyRanges(List<? extends Expression> keys, int count, Sampler sampler) {
    this.types = keys.stream().map(Expression::dataType).toList();
    this.count = count;
    this.sampler = sampler;
  }

  /** Enough ranges to use every core and to keep each small, for input of this estimated size. */
  static int neededFor(SparkSession spark, double bytes) {
    int cores = Math.max(2, spark.sparkContext().defaultParallelism());
    double rounds = Math.max(1, Math.ceil(bytes / JoinSettings.of(spark).keyRangeBytes() / cores));
    return (int) (rounds * cores);
  }

  /** The most ranges there will be. Few distinct keys give fewer. */
  int count() {
    return count;
  }

  /** The least key of each range but the first. */
  synchronized List<InternalRow> bounds() {
    if (bounds == null) {
      try {
        bounds = choose(sampler.sample(Math.min(MAX_SAMPLES, count * SAMPLES_PER_RANGE)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return bounds;
  }

  /** Finds the range of a row, given how to get its key. One belongs to one task. */
  ToIntFunction<InternalRow> finder(List<Expression> boundKeys) {
    UnsafeProjection keyOf = Expressions.projection(boundKeys);
    InternalRow[] lowerBounds = bounds().toArray(InternalRow[]::new);
    Comparator<InternalRow> order = order();
    return row -> Math.abs(Arrays.binarySearch(lowerBounds, keyOf.apply(row), order) + 1);
  }

  private Comparator<InternalRow> order() {
    return RowOrdering.createNaturalAscendingOrdering(seq(types));
  }

  private List<InternalRow> choose(List<InternalRow> sample) {
    Comparator<InternalRow> order = order();
    List<InternalRow> keys = sample.stream().filter(key -> !key.anyNull()).sorted(order).toList();
    List<InternalRow> chosen = new ArrayList<>();
    for (int range = 1; range < count && !keys.isEmpty(); range++) {
      InternalRow key = keys.get((int) ((long) range * keys.size() / count));
      if (chosen.isEmpty() || order.compare(chosen.get(chosen.size() - 1), key) < 0) {
        chosen.add(key);
      }
    }
    return chosen;
  }

  @Override
  public String toString() {
    return count + " key ranges";
  }
}
