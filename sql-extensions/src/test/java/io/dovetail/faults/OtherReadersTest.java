package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.TestSpark;
import io.dovetail.log.Checkpoints;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Readers that know only Delta's protocol get the right rows from what we write. */
class OtherReadersTest extends DirectoryTest {
  @ParameterizedTest
  @ValueSource(strings = {"classic", "v2"})
  void deltaKernelReadsVectorsRewrittenColumnsAndCheckpoints(String policy) throws IOException {
    String rows =
        """
        SELECT id AS k, nullif(int(id %% 7), 3) AS n, 'é' || id %% 900 AS s, id / 4 AS d, CAST(id / 8 AS DECIMAL(12,3)) AS small,
          CAST(-id AS DECIMAL(30,2)) AS large, id %% 2 = 0 AS even FROM range(%d, %d, %d)\
        """;
    Path table =
        create(
            "t",
            ", buckets '2', delta.checkpointInterval '4', delta.checkpointPolicy '" + policy + "'",
            rows.formatted(0, 20_000, 1));
    String t = name(table);
    run(
        "DELETE FROM " + t + " WHERE k BETWEEN 100 AND 3000",
        "PUT INTO " + t + " " + rows.formatted(0, 21_000, 13),
        "UPDATE " + t + " SET s = s || '!' WHERE even");
    List<String> before = rows(table);
    run("UPDATE " + t + " SET n = -1 WHERE k = 5");
    Checkpoints.awaitIdle();
    // Only the checkpoint can now tell of the files.
    for (int version = 0; version < 4; version++) {
      Files.delete(table.resolve("_delta_log/%020d.json".formatted(version)));
    }
    run("UPDATE " + t + " SET n = 5 WHERE k = 5");
    assertThat(rows(table)).hasSize(17_399).isEqualTo(before);
  }

  /** Each bound is put to use: stock Delta skips a file whose bounds leave the value out. */
  @Test
  void statisticsHoldEveryValueAfterVectorsRewritesAndACheckpoint() {
    List<String> values =
        List.of(
            "9223372036854775807L",
            "9999999999999999.01BD",
            "-99999999999999999.000000000000000001BD",
            "0.100000000000000000000000000001BD",
            "0.1F",
            "double('NaN')",
            "double('-Infinity')",
            "-0.0D",
            "repeat('z', 40)",
            "repeat('\uD7FF', 40)",
            "repeat('\uFFFF', 31) || '😀😀'",
            "DATE '1500-01-01'",
            "TIMESTAMP '1500-01-01 00:00:00.000999'",
            "TIMESTAMP '1969-12-31 23:59:59.999999'",
            "TIMESTAMP_NTZ '2024-03-10 02:30:00.000001'");
    String columns =
        IntStream.range(0, values.size())
            .mapToObj(i -> values.get(i) + " AS c" + i)
            .collect(Collectors.joining(", "));
    run("SET TIME ZONE 'America/Los_Angeles'");
    Path table =
        create(
            "t",
            ", buckets '1', delta.checkpointInterval '2'",
            "SELECT id AS k, 0 AS v, " + columns + " FROM range(20)");
    SparkSession stock = TestSpark.stockDelta(spark);
    stock.sql("SET TIME ZONE 'America/Los_Angeles'");
    String all =
        IntStream.range(0, values.size())
            .mapToObj(i -> "c" + i + " = " + values.get(i))
            .collect(Collectors.joining(" AND "));
    for (String statement : List.of("DELETE FROM %s WHERE k = 0", "UPDATE %s SET v = 1")) {
      run(statement.formatted(name(table)));
      Checkpoints.awaitIdle();
      String reopened = name(copy(table, statement.substring(0, 6)));
      Snapshot snapshot = DeltaLog.forTable(spark, table.toString()).unsafeVolatileSnapshot();
      assertThat(
              TestSpark.rows(
                  snapshot
                      .withStats()
                      .selectExpr("stats.minValues.c1", "stats.maxValues.c3", "stats.tightBounds")))
          .containsExactly("9999999999999999.01 | 0.100000000000000000000000000001 | false");
      assertThat(TestSpark.rows(stock, "SELECT k FROM " + reopened + " WHERE " + all))
          .as(statement)
          .hasSize(19);
      assertThat(TestSpark.rows(stock, "SELECT min(k), count(*) FROM " + reopened))
          .containsExactly("1 | 19");
    }
  }
}
