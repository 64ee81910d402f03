package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.SqlTest;
import io.dovetail.TestSpark;
import io.dovetail.log.DeltaActions;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.delta.Snapshot;
import org.junit.jupiter.api.Test;

/** What users see of a column table, and what becomes of a partitioned table that they adopt. */
class ExistingTablesTest extends SqlTest {
  private List<String> described(String table) {
    return TestSpark.rows(spark, "DESCRIBE EXTENDED " + table).stream()
        .dropWhile(row -> !row.startsWith("# Column Table"))
        .skip(1)
        .map(row -> row.replaceAll(" \\| $", ""))
        .toList();
  }

  @Test
  void describeShowsKeyAndLayout() {
    run(
        "CREATE TABLE t (`a.b` INT, c INT, s INT) USING column"
            + " OPTIONS (key_columns 'c,`a.b`', partition_by '`a.b`', buckets '5', sequence_column 's')",
        "CREATE TABLE plain (k INT) USING delta");
    assertThat(described("t"))
        .containsExactly(
            "Key Columns | c, `a.b`",
            "Sequence Column | s",
            "Bucket Columns | `a.b`",
            "Buckets | 5",
            "Sort Columns | `a.b`, c",
            "Colocated With | none",
            "Written By | the bucket writer");
    assertRows("DESCRIBE EXTENDED t").contains("Provider | delta | ");
    assertRows("DESCRIBE t").hasSize(3);
    assertThat(described("plain")).isEmpty();
  }

  @Test
  void healthCountsFilesAndDeletedRowsByBucket() {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '1')"
            + " AS SELECT id AS k FROM range(8)",
        "PUT INTO t VALUES (0), (1)",
        "CREATE TEMP VIEW health AS SELECT * EXCEPT (bytes) FROM dovetail_health('t')");
    assertRows("TABLE health").containsExactly("0 | 2 | 0 | 8 | 2 | 0.2");
    runStock("INSERT INTO t VALUES (9)");
    assertRows("TABLE health")
        .containsExactly("0 | 2 | 0 | 8 | 2 | 0.2", "null | 1 | 1 | 1 | 0 | 0.0");
    String byPath = "delta.`" + table("t").log().dataPath() + "`";
    Dataset<Row> bytes =
        spark.sql(
            "SELECT sum(bytes) FROM dovetail_health(:t)", Map.<String, Object>of("t", byPath));
    assertThat(bytes.head().getLong(0)).isEqualTo(table("t").snapshot().sizeInBytes());
    assertThatThrownBy(() -> run("SELECT * FROM dovetail_health('health')"))
        .hasMessageContaining("no column table of that name");
    assertThatThrownBy(() -> run("SELECT * FROM dovetail_health(1)"))
        .hasMessageContaining("name as one string");
  }

  @Test
  void optimizeFullTradesPartitionsForBuckets() {
    run(
        "CREATE TABLE t (d STRING, k INT, v INT NOT NULL) USING delta PARTITIONED BY (d) COMMENT 'kept'",
        "INSERT INTO t VALUES ('a/b', 1, 1), (NULL, 2, 2), ('a/b', 3, 3), ('c', 4, 4)",
        "ALTER TABLE t SET TBLPROPERTIES ('dovetail.key_columns' = 'k', 'dovetail.buckets' = '2')");
    runStock("DELETE FROM t WHERE k = 3");
    run("OPTIMIZE t");
    assertThat(described("t")).endsWith("Written By | Delta's MERGE, because it is partitioned");
    Snapshot before = table("t").snapshot();

    run("OPTIMIZE t FULL");
    assertThat(table("t").snapshot().version()).isEqualTo(before.version() + 1);
    assertThat(table("t").snapshot().metadata())
        .isEqualTo(DeltaActions.withoutPartitions(before.metadata()));
    assertThat(table("t").foreignFiles()).isEmpty();
    assertThat(Cost.of(spark, "PUT INTO t VALUES ('e', 4, 5)").jobs()).isZero();
    assertTable("t", "a/b | 1 | 1", "null | 2 | 2", "e | 4 | 5");
    assertRows("SELECT d FROM t VERSION AS OF " + before.version() + " WHERE k = 4")
        .containsExactly("c");
    assertRefused("t", "INSERT OVERWRITE t PARTITION (d = 'e') VALUES (9, 9)");
  }

  @Test
  void optimizeFullKeepsPartitionsThatItCouldNotReplace() {
    run(
        "CREATE TABLE t (d INT, k INT) USING delta PARTITIONED BY (d) TBLPROPERTIES"
            + " ('dovetail.key_columns' = 'k', 'delta.enableDeletionVectors' = 'false')");
    assertRefused("t", "OPTIMIZE t FULL").hasMessageContaining("deletion vectors are off");
  }
}
