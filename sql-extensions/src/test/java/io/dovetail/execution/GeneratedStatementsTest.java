package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.DuckDb;
import io.dovetail.SqlTest;
import io.dovetail.TestSpark;
import io.dovetail.WritePath;
import io.dovetail.compat.Scala;
import io.dovetail.log.TableRef;
import io.dovetail.shim.DeltaShims;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.actions.FileAction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded sequences of statements, mirrored in DuckDB. */
class GeneratedStatementsTest extends SqlTest {
  /** For the bucket writer, over all layouts. Delta's MERGE gets a few more. */
  private static final int STATEMENTS = Integer.getInteger("dovetail.statements", 135);

  private static final int STATEMENTS_PER_TABLE = 500;
  private static final List<String> LAYOUTS =
      List.of(
          "key_columns 'a,b', partition_by 'a', buckets '3'",
          "key_columns 'b,a', buckets '5'",
          "key_columns 'a,b', partition_by 'n', buckets '2'");
  private static final int KEYS = 300;

  /** One statement in both dialects. */
  private record Step(String spark, String duck) {
    Step(String both) {
      this(both, both);
    }
  }

  private final Random random = new Random(Long.getLong("dovetail.seed", 1));

  static IntStream tables() {
    return IntStream.range(0, Math.max(LAYOUTS.size(), STATEMENTS / STATEMENTS_PER_TABLE));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void theBucketWriterAgreesWithDuckDb(int table) throws SQLException {
    int tables = (int) tables().count();
    random.setSeed(random.nextLong() + 7919L * table);
    compare(LAYOUTS.get(table % LAYOUTS.size()), (STATEMENTS + tables - 1) / tables);
  }

  @Test
  void deltasMergeAgreesWithDuckDb() throws SQLException {
    spark = TestSpark.interpreting(WritePath.DELTA_MERGE.session());
    compare("key_columns 'a,b'", 7 + STATEMENTS / 400);
  }

  private void compare(String options, int count) throws SQLException {
    run("CREATE TABLE t (a INT, b STRING, n INT, s STRING) USING column OPTIONS (" + options + ")");
    DeltaLog log = table("t").log();
    Map<Long, List<String>> versions = new TreeMap<>();
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:")) {
      execute(duck, "CREATE TABLE t (a INT NOT NULL, b STRING NOT NULL, n INT, s STRING)");
      List<String> expected = List.of();
      for (int i = 0; i < count; i++) {
        Step step = next(i);
        long version = TableRef.of(log, Scala.none()).refresh().version();
        boolean accepted = mirror(duck, step.duck());
        if (accepted) {
          run(step.spark());
          expected = DuckDb.rows(duck, "SELECT * FROM t").stream().sorted().toList();
        } else {
          assertThatThrownBy(() -> run(step.spark()), step.spark())
              .hasMessageContaining("duplicate key");
        }
        assertThat(dataCommitsAfter(log, version))
            .as(step.spark())
            .isLessThanOrEqualTo(accepted ? 1 : 0);
        assertThat(TestSpark.rows(spark, "SELECT * FROM t").stream().sorted().toList())
            .as("after %d: %s", i, step.spark())
            .isEqualTo(expected);
        if (i % (count / 3) == 0) {
          versions.put(table("t").snapshot().version(), expected);
        }
      }
    }
    table("t").rows();
    System.out.printf("RESULT %d statements equal DuckDB on %s%n", count, options);
    versions.forEach((version, rows) ->
        assertRows("SELECT * FROM t VERSION AS OF " + version)
            .containsExactlyInAnyOrderElementsOf(rows));
  }

  private static int dataCommitsAfter(DeltaLog log, long version) {
    return DeltaShims.readCommits(log, version + 1, Long.MAX_VALUE, Scala.none())
        .count(commit ->
            commit._2().exists(action -> action instanceof FileAction file && file.dataChange()));
  }

  /** Returns false, and undoes the statement, if it would repeat a key. */
  private static boolean mirror(Connection duck, String statement) throws SQLException {
    execute(duck, "BEGIN; " + statement);
    boolean unique =
        DuckDb.rows(duck, "SELECT a FROM t GROUP BY a, b HAVING count(*) > 1").isEmpty();
    execute(duck, unique ? "COMMIT" : "ROLLBACK");
    return unique;
  }

  private static void execute(Connection duck, String sql) throws SQLException {
    try (var statement = duck.createStatement()) {
      statement.execute(sql);
    }
  }

  private Step next(int index) {
    int a = random.nextInt(KEYS);
    return switch (index == 0 ? 0 : random.nextInt(13)) {
      case 0, 1, 2 -> put(source());
      case 3 -> put("(VALUES (%d, 'k0', %d, 'one')) u(a, b, n, s)".formatted(a, index));
      case 4 ->
          new Step(
              "INSERT INTO t SELECT a + %d, b, n, s FROM %s"
                  .formatted(random.nextInt(2 * KEYS), source()));
      case 5 ->
          new Step(
              "UPDATE t SET n = (n + 1) %% 50, s = NULL WHERE a IN (%d, %d)".formatted(a, a / 2));
      case 6 -> new Step("UPDATE t SET s = 's%d' WHERE n %% %d = 0".formatted(index, 2 + a % 20));
      case 7 ->
          new Step(
              "UPDATE t SET s = u.s, n = u.n FROM %s WHERE u.a = t.a AND u.b = t.b"
                  .formatted(source()));
      case 8 ->
          new Step(
              "UPDATE t SET s = 'seen' WHERE EXISTS (SELECT 1 FROM %s WHERE u.a = t.a) AND b <> 'k1'"
                  .formatted(source()));
      case 9 ->
          new Step("UPDATE t SET a = a + %d WHERE a %% 40 = %d".formatted(1 + a % 40, a % 40));
      case 10 ->
          new Step("DELETE FROM t USING %s WHERE u.a = t.a AND u.n > t.n".formatted(source()));
      case 11 ->
          new Step(
              "DELETE FROM t WHERE a > %d AND n NOT IN (SELECT n FROM %s WHERE n < 20)"
                  .formatted(KEYS - a / 4, source()));
      default -> new Step("OPTIMIZE t", "SELECT 1");
    };
  }

  private static Step put(String source) {
    return new Step(
        "PUT INTO t SELECT * FROM " + source,
        "DELETE FROM t USING %1$s WHERE u.a = t.a AND u.b = t.b; INSERT INTO t SELECT * FROM %1$s"
            .formatted(source));
  }

  /** Rows with distinct keys, under the alias {@code u}. */
  private String source() {
    int start = random.nextInt(KEYS);
    return ("(SELECT CAST(i AS INT) AS a, 'k' || CAST((i + %d) %% 3 AS STRING) AS b, CAST(nullif(i * %d %% 50, 7) AS INT) AS n,"
            + " 'v%d' AS s FROM range(%d, %d, %d) r(i)) u")
        .formatted(
            random.nextInt(3),
            1 + random.nextInt(49),
            start,
            start / 2,
            start + random.nextInt(KEYS),
            1 + random.nextInt(9));
  }
}
