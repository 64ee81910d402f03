package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.SqlTest;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

/** What PUT, INSERT, UPDATE and DELETE do beyond the case files, on either write path. */
abstract class WriteBehaviour extends SqlTest {
  private static final AtomicInteger CALLS = new AtomicInteger();

  @Test
  void parametersAndWithWorkInEveryStatement() {
    run("CREATE TABLE t (k INT, v STRING) USING column OPTIONS (key_columns 'k')");
    spark.sql("PUT INTO t VALUES (?, ?), (2, 'b'), (3, 'c')", new Object[] {1, "it's"});
    spark.sql(
        "WITH s AS (SELECT :k AS k) UPDATE IDENTIFIER(:name) SET v = :v FROM s WHERE s.k = t.k",
        Map.<String, Object>of("k", 2, "v", "'); DROP TABLE t; --", "name", "t"));
    spark.sql(
        "WITH s AS (SELECT ? AS k) DELETE FROM t WHERE k IN (SELECT k FROM s)", new Object[] {3});
    assertTable("t", "1 | it's", "2 | '); DROP TABLE t; --");
  }

  @Test
  void defaultsAndConstraintsHoldOnEveryWrite() {
    run(
        """
        CREATE TABLE t (k INT PRIMARY KEY, lo INT DEFAULT 1, hi INT NOT NULL DEFAULT 9, code CHAR(3),
          CONSTRAINT ordered CHECK (lo < hi)) USING column
        """,
        "PUT INTO t (k, code) VALUES (1, 'a')",
        "INSERT INTO t VALUES (2, DEFAULT, 5, 'abc')");
    assertRefused("t", "UPDATE t SET lo = 7").hasMessageContaining("ordered");
    assertRefused("t", "PUT INTO t VALUES (3, 1, NULL, 'a')").hasMessageContaining("hi");
    assertRefused("t", "UPDATE t SET code = 'abcd' WHERE k = 1")
        .hasMessageContainingAll("code", "3");
    assertRefused("t", "PUT INTO t VALUES (3000000000, 1, 2, 'a')")
        .hasMessageContainingAll("column k", "verflow");
    run("UPDATE t SET lo = 7 WHERE code = 'a'");
    assertTable("t", "1 | 7 | 9 | a  ", "2 | 1 | 5 | abc");
  }

  @Test
  void subqueriesAndStructFieldsCanBeAssigned() {
    run(
        "CREATE TABLE t (k INT, s STRUCT<a: INT, b: STRING>, m MAP<STRING, DOUBLE>) USING column",
        "INSERT INTO t VALUES (1, (1, 'x'), map('p', 0.0)), (2, NULL, map('p', -0.0D)), (3, (3, 'z'), NULL)",
        "CREATE TEMP VIEW u AS VALUES (1, 10), (1, 20), (2, 30) AS u(k, n)",
        "UPDATE t SET s.a = (SELECT sum(n) FROM u WHERE u.k = t.k) WHERE EXISTS (SELECT 1 FROM u WHERE u.k = t.k)",
        "UPDATE t SET s = named_struct('b', string(m['p']), 'a', s.a) FROM u WHERE n = 30 AND m IS NOT NULL");
    assertRows("SELECT k, s.a, s.b FROM t")
        .containsExactlyInAnyOrder("1 | 30 | 0.0", "2 | 30 | -0.0", "3 | 3 | z");
  }

  @Test
  void rowsWithoutATargetRowChangeNothing() {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k') AS SELECT id AS k, 0 AS v FROM range(2)",
        "CREATE TEMP VIEW u AS VALUES (1, 5), (7, 6) AS u(k, v)");
    assertRows("UPDATE t SET a.k = a.k + 10, a.v = u.v FROM u LEFT JOIN t a ON a.k = u.k")
        .containsExactly("1");
    assertTable("t", "0 | 0", "11 | 5");
  }

  @Test
  void putReplacesEveryCopyThatAStockWriterLeft() {
    run(
        "CREATE TABLE t (k INT, v STRING) USING column OPTIONS (key_columns 'k')",
        "PUT INTO t VALUES (1, 'a'), (2, 'b')");
    runStock("INSERT INTO t VALUES (1, 'twin'), (1, 'triplet'), (3, 'c')");
    assertRows("PUT INTO t VALUES (1, 'one'), (3, 'three'), (4, 'four')")
        .containsExactly("5 | 4 | 1");
    assertTable("t", "1 | one", "2 | b", "3 | three", "4 | four");
  }

  @Test
  void anUnstableSourceIsEvaluatedOnce() {
    spark
        .udf()
        .register(
            "alternate",
            org.apache
                .spark
                .sql
                .functions
                .udf((UDF0<Integer>) () -> 1 + CALLS.getAndIncrement() % 2, DataTypes.IntegerType)
                .asNondeterministic());
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k') AS VALUES (1, 'old'), (2, 'old') AS v(k, v)",
        "PUT INTO t SELECT alternate(), 'new' FROM range(1)");
    assertRows("SELECT v FROM t").containsExactlyInAnyOrder("old", "new");
    assertThat(table("t").rows()).hasSize(2);
  }

  @Test
  void namesMayHoldDotsBackticksAndAnyScript() {
    run(
        "CREATE TABLE t (`a.b` INT, `键``` STRING, `it's` INT) USING column OPTIONS (key_columns '`a.b`, `键```')",
        "PUT INTO t VALUES (1, '甲', 1), (2, '乙', 2)",
        "UPDATE t SET `it's` = s.n FROM (SELECT 1 AS k, 5 AS n) s WHERE `a.b` = s.k",
        "DELETE FROM t WHERE `键``` = '乙'");
    assertTable("t", "1 | 甲 | 5");
  }

  @Test
  void aReplayedBatchHasNoEffect() {
    run(
        "CREATE TABLE t (k INT, v INT) USING column OPTIONS (key_columns 'k')",
        "SET spark.databricks.delta.write.txnAppId=app");
    for (int batch : new int[] {5, 5, 4}) {
      run(
          "SET spark.databricks.delta.write.txnVersion=" + batch,
          "PUT INTO t SELECT 1, count(*) + 1 FROM t");
    }
    assertRows("SELECT * FROM t").containsExactly("1 | 1");
  }

  @Test
  void cachesAndViewsFollowTheTable() {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k') AS SELECT id AS k, 0 AS v FROM range(2)",
        "CREATE TEMP VIEW whole AS SELECT * FROM t",
        "CACHE TABLE t");
    assertRefused("t", "UPDATE whole SET k = 0").hasMessageContaining("duplicate key");
    run("UPDATE whole SET v = 1 WHERE k = 1");
    assertRows("SELECT * FROM t").containsExactlyInAnyOrder("0 | 0", "1 | 1");
    assertRows("SELECT sum(v) FROM t VERSION AS OF 0").containsExactly("0");
    run("UNCACHE TABLE t");
  }

  @Test
  void aCharKeyMatchesWhateverItsPadding() {
    run(
        "CREATE TABLE t (k CHAR(4) PRIMARY KEY, v INT) USING column AS VALUES ('a', 1), ('b', 2)",
        "PUT INTO t VALUES ('a ', 3)",
        "UPDATE t SET v = 4 WHERE k = 'b'");
    assertTable("t", "a    | 3", "b    | 4");
  }
}
