package io.dovetail.benchmarks;

import java.util.List;

/** A keyed, bucketed table, as every engine is asked to lay it out. */
record Table(String name, List<String> key, List<String> bucketColumns, int buckets) {
  /** Eight buckets on the whole key. */
  static Table keyed(String name, String... key) {
    return new Table(name, List.of(key), List.of(key), 8);
  }

  Table bucketedBy(String column, int count) {
    return new Table(name, key, List.of(column), count);
  }

  Table named(String other) {
    return new Table(other, key, bucketColumns, buckets);
  }

  /** The condition that rows of {@code t} and {@code s} have one key. */
  String sameKey() {
    return Dialect.equal("t", "s", key);
  }
}
