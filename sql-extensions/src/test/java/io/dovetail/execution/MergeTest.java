package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.delta.tables.DeltaTable;
import io.dovetail.SqlTest;
import io.dovetail.TableChecker;
import io.dovetail.TestSpark;
import io.dovetail.compat.Scala;
import io.dovetail.shim.DeltaShims;
import io.dovetail.table.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaUnsupportedOperationException;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** MERGE on the bucket writer gives what Delta's own gives on a plain twin of the table. */
class MergeTest extends SqlTest {
  private static final String COUNTS =
      "numSourceRows numTargetRowsInserted numTargetRowsMatchedUpdated numTargetRowsMatchedDeleted"
          + " numTargetRowsNotMatchedBySourceUpdated numTargetRowsNotMatchedBySourceDeleted";
  private static final String UPSERT =
      "ON t.k = s.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
  private static final String ROWS =
      "SELECT id * 2 AS k, int(id % 7) AS g, 'v' || id AS v, named_struct('a', id, 'b', 'x') AS n"
          + " FROM range(60)";
  private static final List<String> SHAPES =
      List.of(
          UPSERT,
          "ON t.k = s.k WHEN MATCHED AND s.g = 0 THEN DELETE WHEN MATCHED AND s.g > t.g THEN UPDATE"
              + " SET v = t.v || s.v, n.a = s.k WHEN NOT MATCHED AND s.g > 3 THEN INSERT (k, g)"
              + " VALUES (s.k, 1) WHEN NOT MATCHED AND s.g > 0 THEN INSERT *",
          "ON t.k = s.k AND t.g < 5 WHEN MATCHED THEN UPDATE SET k = t.k + 1000 * (1 + s.g), g = s.g",
          "ON s.k = t.k WHEN MATCHED AND t.g > 2 THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
              + " WHEN NOT MATCHED BY SOURCE AND g = 1 THEN DELETE"
              + " WHEN NOT MATCHED BY SOURCE AND g > 3 THEN UPDATE SET g = (SELECT 2), v = NULL",
          "ON t.k = s.k WHEN NOT MATCHED THEN INSERT *",
          "ON t.g = s.g AND t.k BETWEEN s.k - 9 AND s.k + 9 WHEN MATCHED THEN DELETE",
          "ON t.k = s.k WHEN NOT MATCHED BY SOURCE AND t.k % 3 = 0 THEN DELETE");

  /** Each layout takes its turn at some of the shapes; the usual one takes them all. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "key_columns 'k', buckets '3' | 0123456",
        "key_columns 'k', partition_by 'g', buckets '2' | 03",
        "\"\" | 13"
      })
  void equalsDeltasMerge(String options, String shapes) {
    run(
        "CREATE TABLE ours USING column OPTIONS (" + options + ") AS " + ROWS,
        "CREATE TABLE twin USING delta AS " + ROWS);
    SparkSession stock = TestSpark.stockDelta(spark);
    Random random = new Random(shapes.hashCode());
    for (int shape : shapes.chars().map(Character::getNumericValue).toArray()) {
      String rest =
          " t USING (SELECT id AS k, int(pmod(hash(id, %1$d), 7)) AS g, 's%1$d' AS v,"
                  .formatted(random.nextInt(1000))
              + " named_struct('b', 'y', 'a', -id) AS n FROM range(150)"
              + " WHERE pmod(hash(id, %d), 3) = 0) s ".formatted(random.nextInt())
              + SHAPES.get(shape);
      assertRows("MERGE INTO ours" + rest)
          .as(rest)
          .isEqualTo(TestSpark.rows(stock, "MERGE INTO twin" + rest));
      assertThat(TableChecker.text(spark.table("ours")))
          .as(rest)
          .isEqualTo(TableChecker.text(stock.table("twin")));
      assertThat(lastCommit("ours")).as(rest).isEqualTo(lastCommit("twin"));
    }
    assertThat(table("ours").rows()).isNotEmpty();
    assertThat(table("ours").foreignFiles()).isEmpty();
  }

  private List<String> lastCommit(String name) {
    CommitInfo commit =
        (CommitInfo)
            DeltaShims.readCommits(
                    table(name).log(),
                    table(name).snapshot().version(),
                    Long.MAX_VALUE,
                    Scala.none())
                .next()
                ._2()
                .head();
    List<String> facts = new ArrayList<>(List.of(commit.operation()));
    for (String count : COUNTS.split(" ", -1)) {
      facts.add(count + " " + commit.operationMetrics().get().apply(count));
    }
    return facts;
  }

  @Test
  void severalMatchesAreDeltasErrorAndKeysStayUnique() {
    run("CREATE TABLE t USING column OPTIONS (key_columns 'k') AS VALUES (1, 1), (2, 2) x(k, v)");
    String merge = "MERGE INTO t USING (VALUES %s x(k, v)) s ";
    for (String rest :
        List.of(UPSERT, "ON t.k = s.k WHEN MATCHED AND s.v > t.v THEN UPDATE SET *")) {
      assertRefused("t", merge.formatted("(1, 0), (1, 0)") + rest)
          .isInstanceOf(DeltaUnsupportedOperationException.class)
          .hasMessageContaining("DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE");
    }
    assertRefused("t", merge.formatted("(3, 0), (3, 0)") + UPSERT)
        .hasMessageContaining("duplicate key (k = 3)");
    assertRefused("t", merge.formatted("(int(NULL), 0)") + UPSERT).hasMessageContaining("NULL");
    assertRefused("t", merge.formatted("(1L << 40, 0)") + UPSERT).hasMessageContaining("overflow");
    String onValue = merge.formatted("(2, 5)") + "ON t.v = s.v WHEN NOT MATCHED THEN INSERT *";
    assertRefused("t", onValue).hasMessageContaining("duplicate key (k = 2)");
    run(merge.formatted("(1, 2), (2, 1)") + "ON t.k = s.k WHEN MATCHED THEN UPDATE SET k = s.v");
    assertTable("t", "2 | 1", "1 | 2");

    runStock("INSERT INTO t VALUES (7, 7)");
    assertRefused("t", onValue).hasMessageContaining("duplicate key (k = 2)");
    assertRows(merge.formatted("(7, 8), (9, 9)") + UPSERT).containsExactly("2 | 1 | 0 | 1");
    assertTable("t", "2 | 1", "1 | 2", "7 | 8", "9 | 9");
  }

  @Test
  void constraintsDefaultsAndLengthsHoldAndTheSequenceColumnHasNoSay() {
    run(
        "CREATE TABLE t (k VARCHAR(2) PRIMARY KEY, seq INT, d INT DEFAULT 4, CONSTRAINT c CHECK (d > 0))"
            + " USING column OPTIONS (sequence_column 'seq')",
        "MERGE INTO t USING (SELECT 'a' AS k) s ON t.k = s.k"
            + " WHEN NOT MATCHED THEN INSERT (k, seq) VALUES (s.k, 9)");
    assertRows("TABLE t").containsExactly("a | 9 | 4");
    String merge = "MERGE INTO t USING (VALUES %s x(k, seq, d)) s " + UPSERT;
    assertRefused("t", merge.formatted("('abc', 1, 1)")).hasMessageContaining("length");
    assertRefused("t", merge.formatted("('a', 1, 0)")).hasMessageContaining("CHECK");
    run(merge.formatted("('a', 1, 1)"));
    assertTable("t", "a | 1 | 1");
  }

  @Test
  void aMergeByKeyScansNothingAndAnUpsertCostsWhatPutDoes() {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '2')"
            + " AS SELECT int(id * 2) AS k, 0 AS v FROM range(200000)",
        "CREATE TEMP VIEW s AS SELECT id * 3 AS k, 1 AS v FROM range(150000)");
    spark.conf().set(Settings.AUTO_COMPACTION, "false");
    Cost conditional =
        Cost.of(
            spark,
            "MERGE INTO t USING s ON t.k = s.k WHEN MATCHED AND t.k < 600 THEN DELETE"
                + " WHEN MATCHED THEN UPDATE SET v = t.v + 2 WHEN NOT MATCHED THEN INSERT *");
    assertThat(conditional.rowsScanned()).as("the source's rows").isEqualTo(150_000);
    assertRows("SELECT v, count(*) FROM t GROUP BY v")
        .containsExactlyInAnyOrder("0 | 133333", "1 | 83333", "2 | 66567");
    assertThat(
            Cost.of(
                spark,
                "MERGE INTO t USING s ON s.k = t.k WHEN MATCHED THEN UPDATE SET v = s.v"
                    + " WHEN NOT MATCHED THEN INSERT (k, v) VALUES (s.k, s.v)"))
        .isEqualTo(Cost.of(spark, "PUT INTO t TABLE s"));
  }

  @Test
  void deltaTableWritesOnTheBucketWriter() {
    run("CREATE TABLE t USING column OPTIONS (key_columns 'k') AS VALUES (1, 1), (2, 2) x(k, v)");
    DeltaTable t = DeltaTable.forName(spark, "t");
    Dataset<Row> shifted = t.toDF().selectExpr("k + 1 AS k", "v * 10 AS v");
    spark.conf().set("spark.databricks.delta.write.txnAppId", "loader");
    spark.conf().set("spark.databricks.delta.write.txnVersion", 1);
    Supplier<List<String>> merge =
        () ->
            TestSpark.rows(
                t.as("t")
                    .merge(shifted.as("s"), "t.k = s.k")
                    .whenMatched("t.v > 0")
                    .updateAll()
                    .whenNotMatched()
                    .insertAll()
                    .execute());
    assertThat(merge.get()).containsExactly("2 | 1 | 0 | 1");
    assertThat(merge.get()).as("a replay").isEmpty();
    spark.conf().unset("spark.databricks.delta.write.txnAppId");
    spark.conf().unset("spark.databricks.delta.write.txnVersion");
    spark.conf().set(Settings.AUTO_COMPACTION, "false");
    t.update(functions.expr("k = 3"), Map.of("v", functions.col("v").plus(1)));
    t.as("a").updateExpr("a.k = 2", Map.of("a.v", "a.v + 2"));
    t.delete("k = 1");
    assertTable("t", "2 | 12", "3 | 21");
    assertThat(table("t").foreignFiles()).isEmpty();
    assertThat(history("t", "operation"))
        .containsExactly("DELETE", "UPDATE", "UPDATE", "MERGE", "CREATE TABLE AS SELECT");
  }

  @Test
  void everyWayToWriteAMergeReachesTheBucketWriter() {
    spark.conf().set(Settings.AUTO_COMPACTION, "false");
    run(
        "CREATE TABLE t (k INT PRIMARY KEY, v CHAR(3)) USING column",
        "CREATE TEMP VIEW whole AS TABLE t",
        "WITH s AS (SELECT 1 AS k, 'a' AS v) MERGE INTO t USING s " + UPSERT,
        "BEGIN MERGE INTO whole t USING (SELECT 2 AS k, 'b' AS v) s " + UPSERT + "; END",
        "CACHE TABLE t",
        "MERGE INTO t USING t s ON t.k = s.k + 1 WHEN MATCHED THEN UPDATE SET v = s.k");
    spark
        .sql("SELECT 3 AS k, 'c' AS v")
        .as("s")
        .mergeInto("t", functions.expr("t.k = s.k"))
        .whenNotMatched()
        .insertAll()
        .merge();
    assertTable("t", "1 | a  ", "2 | 1  ", "3 | c  ");
    assertThat(table("t").foreignFiles()).isEmpty();
    run("UNCACHE TABLE t");
  }

  @Test
  void onlyAMergeThatAddsAColumnIsLeftToDelta() {
    run("CREATE TABLE t USING column OPTIONS (key_columns 'k') AS SELECT 1 AS k");
    spark.conf().set("spark.databricks.delta.schema.autoMerge.enabled", "true");
    String merge = "MERGE INTO t USING (SELECT 2 AS k, 'b' AS v) s " + UPSERT;
    assertRows("EXPLAIN " + merge).singleElement().asString().contains("MergeIntoCommand");
    assertRefused("t", merge.replace("t.k = s.k", "false").replace("2 AS", "1 AS"))
        .hasMessageContaining("duplicate key");
    run(merge);
    assertRows("EXPLAIN " + merge).singleElement().asString().contains("on the bucket writer");
    assertTable("t", "1 | null", "2 | b");
  }

  @Test
  void aKeyThatMatchesOnlyOnceItIsTrimmedIsADuplicate() {
    run(
        "CREATE TABLE short (k VARCHAR(3) PRIMARY KEY, v INT) USING column",
        "INSERT INTO short VALUES ('abc', 1)");
    assertRefused(
            "short",
            "MERGE INTO short t USING (SELECT 'abc ' k, 2 v) s ON t.k = s.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *")
        .hasMessageContaining("duplicate key");
  }

  @Test
  void anUpsertOnAVarcharKeyCostsWhatPutDoes() {
    run(
        "CREATE TABLE codes (k VARCHAR(3) PRIMARY KEY, v INT) USING column",
        "INSERT INTO codes VALUES ('abc', 1)");
    String merge =
        "MERGE INTO codes t USING (FROM VALUES ('%s', 2), ('b ', 3) AS r(k, v)) s ON t.k = s.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
    assertThat(Cost.of(spark, merge.formatted("abc")))
        .isEqualTo(Cost.of(spark, "PUT INTO codes VALUES ('abc', 2), ('b ', 3)"));
    run(merge.formatted("new  "));
    assertTable("codes", "abc | 2", "b  | 3", "new | 2");
  }

  @Test
  void aKeyThatTheSourceLeavesOutIsNotChecked() {
    run(
        "CREATE TABLE codes (k VARCHAR(3) PRIMARY KEY, v BIGINT) USING column",
        "CREATE TEMP VIEW staged AS SELECT if(id = 2, NULL, repeat('x', int(3 * id + 1))) AS k, id AS v FROM range(3)",
        "MERGE INTO codes t USING (SELECT k, v FROM staged JOIN range(1) ON v = id) s ON t.k = s.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    assertTable("codes", "x | 0");
  }

  @Test
  void aRowThatPredatesTheSequenceColumnIsUpdated() {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k') AS SELECT 1 AS k, 0 AS v",
        "ALTER TABLE t ADD COLUMN seq BIGINT",
        "ALTER TABLE t SET TBLPROPERTIES ('dovetail.sequence_column' = 'seq')",
        "MERGE INTO t USING (SELECT 1 AS k) s ON t.k = s.k WHEN MATCHED THEN UPDATE SET v = 5");

    assertRows("TABLE t").containsExactly("1 | 5 | null");
  }
}
