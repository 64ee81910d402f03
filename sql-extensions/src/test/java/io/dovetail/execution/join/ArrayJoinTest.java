package io.dovetail.execution.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.SqlTest;
import io.dovetail.TestSpark;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Joins by array give the rows that Spark's joins do. */
class ArrayJoinTest extends SqlTest {
  private static final String TABLE =
      "CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '2') AS SELECT id AS k,"
          + " nullif(int(id * 7 % 900 - 100), 5) AS c, 0L AS v, array(id) AS nested FROM range(110000)";

  /** Every third key is absent, one is NULL, and the table has keys beyond both ends. */
  private static final String MATCHES =
      "CREATE TEMPORARY VIEW s AS SELECT nullif(int(id), 1) AS c, id AS wide, nullif(id, 4) AS n, float(id) AS f, id / 3 AS d,"
          + " CAST(id / 7 AS DECIMAL(9, 2)) AS short, CAST(id / 7 AS DECIMAL(18, 9)) AS long, date_from_unix_date(id) AS day,"
          + " timestamp_micros(id) AS at FROM range(-50, 700) WHERE id % 3 != 0";

  @Test
  void joinsOfEachKindAndType() {
    run(TABLE, MATCHES, "DELETE FROM t WHERE k % 100 = 0");

    for (String from :
        List.of(
            "t JOIN s USING (c)",
            "s RIGHT JOIN t USING (c)",
            "(SELECT k, c, -k AS minus FROM t WHERE k % 5 > 0) t LEFT JOIN s USING (c)",
            "t JOIN s ON t.c = s.c AND k / (t.c % 3 + wide * 0) > n",
            "t SEMI JOIN s ON k = wide AND t.c > n")) {
      assertThat(sameAsMergeJoin(from).count(ArrayJoinExec.class)).as(from).isOne();
    }
  }

  @Test
  void otherKindsOfJoinAreLeftToSpark() {
    run(TABLE, MATCHES);

    for (String from :
        List.of(
            "t ANTI JOIN s USING (c)",
            "t LEFT JOIN s ON t.c = s.c AND k > n",
            "t WHERE k < 9 OR c IN (SELECT c FROM s)")) {
      assertThat(sameAsMergeJoin(from).count(ArrayJoinExec.class)).as(from).isZero();
    }
  }

  @Test
  void keysThatDoNotSuitAnArrayAreLeftToSpark() {
    run(TABLE);

    for (String matches :
        List.of(
            "SELECT id % 500 AS j FROM range(501)",
            "SELECT id * 5 AS j FROM range(500)",
            "SELECT element_at(array(-9223372036854775808, 9223372036854775807, 0), int(id)) AS j FROM range(1, 4)",
            "SELECT id AS j, string(id) AS a FROM range(500)")) {
      assertThat(sameAsMergeJoin("t JOIN (" + matches + ") s ON k = j").count(ArrayJoinExec.class))
          .as(matches)
          .isZero();
    }
    sameAsMergeJoin("t LEFT JOIN (SELECT 9223372036854775807 - id AS j FROM range(9)) s ON k = j")
        .uses(ArrayJoinExec.class);
  }

  @Test
  void anUpdateSetsEachMatchAndStillRefusesTwo() {
    run(TABLE, MATCHES, "DELETE FROM t WHERE k % 100 = 0", "ALTER TABLE t ADD COLUMNS (late INT)");
    List<String> expected =
        TestSpark.rows(
            spark,
            "SELECT /*+ MERGE(s) */ sum(hash(k, c, if(wide IS NULL, v, n), nested, s.c)) FROM t LEFT JOIN s USING (c)");

    assertThat(
            Ran.operatorsOf(spark, "UPDATE t SET v = s.n, late = s.c FROM t JOIN s ON t.c = s.c"))
        .contains("ArrayJoin")
        .doesNotContain("DeduplicateSorted");
    assertThat(TestSpark.rows(TestSpark.stockDelta(spark), "SELECT sum(hash(*)) FROM t"))
        .isEqualTo(expected);
    assertThat(
            Ran.operatorsOf(spark, "UPDATE t SET v = id FROM t JOIN range(0, 700, 50) ON c = id"))
        .as("with keys too far apart for an array")
        .contains("DeduplicateSorted");
    assertRefused(
            "t",
            "UPDATE t SET v = id FROM t JOIN (SELECT id, int(id % 500 + 1) AS j FROM range(501)) ON c = j")
        .hasMessageContaining("several source rows");
    assertRefused(
            "t", "UPDATE t SET v = id FROM t JOIN s ON t.c = s.c JOIN range(2) ON id != t.k + 9")
        .hasMessageContaining("several source rows");
  }

  /** Spark's decoder leaves an earlier row group's dictionary id behind a NULL. */
  @Test
  void nullKeysInAnotherWritersFile(@TempDir Path directory) {
    spark
        .sql(
            "SELECT id AS k, CASE WHEN id < 60000 THEN id % 900 WHEN id % 2 = 0 THEN 1 END AS c FROM range(0, 120000, 1, 1)")
        .write()
        .mode("append")
        .option("parquet.writer.version", "v2")
        .option("parquet.block.row.count.limit", 60_000)
        .parquet(directory.toString());
    run(
        "CONVERT TO DELTA parquet.`" + directory + "` ",
        "CREATE TABLE t USING delta LOCATION '" + directory + "'",
        "ALTER TABLE t SET TBLPROPERTIES ('dovetail.key_columns' = 'k')");

    assertThat(table("t").foreignFiles()).hasSize(1);
    sameAsMergeJoin("t JOIN range(900) s ON c = id").uses(ArrayJoinExec.class);
  }

  private Ran sameAsMergeJoin(String from) {
    String digest = "SELECT count(*), sum(hash(*)) FROM (SELECT /*+ %s(s) */ * FROM %s)";
    Ran broadcast = Ran.query(spark, digest.formatted("BROADCAST", from));
    assertRows(digest.formatted("MERGE", from)).as(from).isEqualTo(broadcast.rows());
    return broadcast;
  }
}
