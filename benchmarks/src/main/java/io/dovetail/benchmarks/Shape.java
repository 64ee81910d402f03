package io.dovetail.benchmarks;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A table and the way it changes. A row is a function of its number, {@code id}, and of a {@code
 * version} that leaves the key alone.
 *
 * @param columns a select list over {@code id}, {@code version} and the columns of {@code base}
 * @param constants the SET list of the batch UPDATE
 */
record Shape(
    Table table, long defaultRows, Base base, List<String> columns, Draw draw, String constants) {

  /** Adds the columns that a row is made from to the row numbers. */
  interface Base {
    Dataset<Row> join(Data data, Dataset<Row> ids, long bound);
  }

  /** Which rows a batch changes. Four in five of them exist. */
  enum Draw {
    /** From all rows. */
    RANDOM,
    /** New keys above all others, and changes within the latest ten batches' worth of rows. */
    RECENT
  }

  /** The table as it is loaded. */
  Dataset<Row> rows(Data data, long rows) {
    return select(data, data.range(rows).selectExpr("id", "0L AS version"), rows, columns);
  }

  /** Batches of one size, numbered from 0 in the column {@code batch}. */
  Dataset<Row> batches(Data data, long rows, long size, int count, long seed) {
    String id =
        switch (draw) {
          case RANDOM -> String.format("pick(i, version, %dL)", bound(rows));
          case RECENT ->
              String.format(
                  "%dL + batch * %d + if(i < %d, i, -1 - pick(i, version, %dL))",
                  rows, size / 5, size / 5, Math.min(rows, size * 10));
        };
    Dataset<Row> ids =
        data.range(size * count)
            .selectExpr("id % " + size + " AS i", "id div " + size + " AS batch")
            .selectExpr("*", "batch + " + seed * 10_000 + " AS version")
            .selectExpr(id + " AS id", "version", "batch");
    return select(data, ids, rows, Stream.concat(columns.stream(), Stream.of("batch")).toList());
  }

  /** Only the keys of such batches. */
  Dataset<Row> keys(Data data, long rows, long size, int count, long seed) {
    return batches(data, rows, size, count, seed)
        .select("batch", table.key().toArray(String[]::new));
  }

  private Dataset<Row> select(Data data, Dataset<Row> ids, long rows, List<String> list) {
    return base.join(data, ids, bound(rows)).selectExpr(list.toArray(String[]::new));
  }

  private static long bound(long rows) {
    return rows + rows / 4;
  }
}
