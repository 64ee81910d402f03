package io.dovetail.execution;

import io.dovetail.SqlTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Statements that could be misread fail with a message, and change nothing. */
class RefusedWritesTest extends SqlTest {
  @Test
  void eachSaysWhatIsWrong() {
    run(
        "CREATE TABLE t (k INT PRIMARY KEY, v INT, f FLOAT, s STRUCT<a: INT, b: INT>) USING column",
        "PUT INTO t (k, f) VALUES (1, 'Infinity'), (2, '1.5')");
    Map<String, String> messages =
        Map.ofEntries(
            Map.entry("UPDATE x SET v = 1 FROM (SELECT * FROM t) x", "not a column table"),
            Map.entry(
                "WITH c AS (SELECT * FROM t) DELETE c FROM c JOIN range(2) ON k = id",
                "WITH query"),
            Map.entry("DELETE t FROM t UNPIVOT (val FOR col IN (v)) WHERE val = 10", "UNPIVOT"),
            Map.entry("DELETE t FROM t PIVOT (count(*) FOR v IN (1))", "PIVOT"),
            Map.entry("UPDATE t SET v = 6 FROM t AS x(i, j, l, m) WHERE i = 1", "column list"),
            Map.entry("DELETE FROM t USING t TABLESAMPLE (50 PERCENT)", "TABLESAMPLE"),
            Map.entry("UPDATE t SET v = 1 FROM range(2) LEFT SEMI JOIN t ON id = k", "semi"),
            Map.entry("DELETE FROM t WHERE _metadata.file_size < 0", "_metadata"),
            Map.entry("DELETE FROM t WHERE input_file_name() <> ''", "input_file_name"),
            Map.entry(
                "WITH r AS (SELECT rand() x) UPDATE t SET v = int(p.x = q.x) FROM r p, r q",
                "CACHE TABLE"),
            Map.entry("UPDATE t SET s = named_struct('b', 1, 'c', 2)", "same names"),
            Map.entry("UPDATE t SET f = 1e300", "overflows FLOAT"),
            Map.entry("UPDATE t SET v = 'abc'", "column v of t"));
    messages.forEach(
        (statement, message) -> assertRefused("t", statement).hasMessageContaining(message));
  }

  @Test
  void aNumberTooLargeForFloatIsRefusedAtAnyDepth() {
    run(
        "CREATE TABLE t (k INT PRIMARY KEY, s STRUCT<d: DOUBLE, f: FLOAT>, a ARRAY<STRUCT<f: FLOAT>>, m MAP<FLOAT, ARRAY<FLOAT>>) USING column",
        "PUT INTO t SELECT id, (1e300 + id, double('inf')), array(NULL, named_struct('f', '1.5')), map(3.4e38, array(id / 2)) FROM range(1)");
    for (String statement :
        List.of(
            "UPDATE t SET s = named_struct('f', k + 1e300, 'd', 0)",
            "UPDATE t SET s.f = '-1e39'",
            "UPDATE t SET a = array(NULL, named_struct('f', k - 1e39))",
            "PUT INTO t (k, m) VALUES (2, map(1e39, array(1)))",
            "INSERT INTO t (k, m) SELECT 2, map(1, array(NULL, '1e39')) FROM t")) {
      assertRefused("t", statement).hasMessageContaining("overflows FLOAT");
    }
    assertRows("SELECT s.d, s.f, a[1].f, map_keys(m)[0] FROM t")
        .containsExactly("1.0E300 | Infinity | 1.5 | 3.4E38");
  }

  @Test
  void aViewFromBeforeTheColumnsMovedIsRefused() {
    run("CREATE TABLE t (k INT PRIMARY KEY, a INT, b INT) USING column AS SELECT 1, 10, 100");
    spark.table("t").createOrReplaceTempView("old");
    run("ALTER TABLE t ALTER COLUMN a AFTER b");
    assertRefused("t", "UPDATE old SET k = 5").hasMessageContaining("columns changed");
  }

  @Test
  void aRowWithConflictingMatchesIsShownWithItsNulls() {
    run("CREATE TABLE t USING column AS SELECT 1 AS a, int(NULL) AS b");

    assertRefused("t", "UPDATE t SET b = s.x FROM (VALUES (1, 1), (1, 2)) s(a, x) WHERE s.a = t.a")
        .hasMessageContaining("(a = 1, b = NULL)");
  }
}
