package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dovetail.SqlTest;
import io.dovetail.TestSpark;
import io.dovetail.runtime.BuildInfo;
import java.util.List;
import org.apache.spark.sql.classic.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The forms of INSERT that Spark 4.2 added, and Delta's DataSource V2 paths, keep the key unique.
 */
class NewSyntaxTest extends SqlTest {
  @BeforeEach
  void createTable() {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '1') AS VALUES (1, 'a'), (2, 'b') AS v(k, v)");
  }

  private static void assumeNewSyntax() {
    assumeFalse(BuildInfo.SPARK_MINOR.equals("4.1"), "Spark 4.1 lacks the syntax");
  }

  @Test
  void evolvesTheSchemaOnlyWhenTheRowsRequireIt() {
    assumeNewSyntax();
    run("INSERT WITH SCHEMA EVOLUTION INTO t VALUES (3, 'c')");
    assertThat(table("t").foreignFiles()).as("files that Delta wrote").isEmpty();
    assertRefused("t", "INSERT WITH SCHEMA EVOLUTION INTO t VALUES (1, 'c')")
        .hasMessageContaining("duplicate key");
    assertRefused("t", "INSERT WITH SCHEMA EVOLUTION INTO t BY NAME SELECT 1 AS k, 7 AS n")
        .hasMessageContaining("duplicate key");
    run("INSERT WITH SCHEMA EVOLUTION INTO t BY NAME SELECT 4 AS k, 7 AS n");
    assertTable("t", "1 | a | null", "2 | b | null", "3 | c | null", "4 | null | 7");
  }

  @Test
  void replacesOnlyTheMatchingRows() {
    assumeNewSyntax();
    String statement =
        "INSERT INTO t REPLACE WHERE v = 'a' SELECT * FROM VALUES (%d, 'a') AS s(k, v)";
    assertRefused("t", statement.formatted(2)).hasMessageContaining("duplicate key");
    run(statement.formatted(5));
    assertTable("t", "5 | a", "2 | b");
  }

  /** Delta has these only as writer options, which {@code DeltaFallbackTest} covers. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "REPLACE USING (v) SELECT * FROM %s",
        "AS old REPLACE ON old.v = new.v (SELECT * FROM %s) AS new"
      })
  void refusesTheReplaceClausesThatDeltaRefuses(String clause) {
    assumeNewSyntax();
    String statement = "INSERT INTO t " + clause.formatted("VALUES (2, 'a') AS s(k, v)");
    assertThatThrownBy(() -> TestSpark.stockDelta(spark).sql(statement))
        .hasMessageContaining("REPLACE ON/USING");
    assertRefused("t", statement).hasMessageContaining("REPLACE ON/USING");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE t FROM range(1) JOIN t a EXACT NEAREST 1 BY DISTANCE abs(a.k - id)",
        "DELETE a FROM t a JOIN range(1) EXACT NEAREST 1 BY DISTANCE abs(a.k - id) WHERE a.k = 1",
        "UPDATE t SET v = 'c' FROM t ASOF JOIN range(1, 2) MATCH_CONDITION (k > id)"
      })
  void refusesATargetBeneathANewJoin(String statement) {
    assumeTrue(BuildInfo.SPARK_MINOR.compareTo("4.3") >= 0, "Spark 4.3 has both joins");
    spark.conf().set("spark.sql.join.asofJoin.enabled", "true");
    assertRefused("t", statement).hasMessageContaining("ASOF or NEAREST");
  }

  @Test
  void refusesWritesThroughDataSourceV2() {
    run("CREATE TABLE plain USING delta AS SELECT 1 AS k FROM range(2)");
    SparkSession strict = spark.cloneSession();
    strict.conf().set("spark.databricks.delta.v2.enableMode", "STRICT");
    for (String statement :
        List.of(
            "INSERT INTO t VALUES (1, 'c')",
            "INSERT OVERWRITE t VALUES (1, 'c'), (1, 'd')",
            "PUT INTO t VALUES (1, 'c')",
            "UPDATE t SET k = 1",
            "MERGE INTO t USING (SELECT 1 AS k) s ON false WHEN NOT MATCHED THEN INSERT (k, v) VALUES (s.k, 'c')",
            "ALTER TABLE plain SET TBLPROPERTIES ('dovetail.key_columns' = 'k')",
            "CREATE TABLE u USING column OPTIONS (key_columns 'k') AS SELECT * FROM plain",
            "CREATE TABLE u USING delta TBLPROPERTIES ('dovetail.key_columns' = 'k') AS SELECT * FROM plain")) {
      assertThatThrownBy(() -> strict.sql(statement), statement)
          .hasMessageFindingMatch("DOVETAIL_|UNSUPPORTED|not support");
      assertTable("t", "1 | a", "2 | b");
    }
  }

  @Test
  void refusesWritesInAV2Transaction() {
    assumeTrue(BuildInfo.SPARK_MINOR.compareTo("4.3") >= 0, "Delta 4.5 has the catalog");
    SparkSession other = spark.newSession();
    other.conf().set("spark.databricks.delta.v2.transactions.enabled", "true");
    other
        .conf()
        .set(
            "spark.sql.catalog.spark_catalog",
            "org.apache.spark.sql.delta.catalog.v2.DeltaV2TransactionalCatalog");
    other.conf().set("spark.databricks.delta.v2.enableMode", "STRICT");
    other.sql("USE " + spark.catalog().currentDatabase());

    for (String statement : List.of("INSERT INTO t VALUES (1, 'c')", "UPDATE t SET k = 1")) {
      assertThatThrownBy(() -> other.sql(statement), statement)
          .hasMessageFindingMatch("DOVETAIL_|UNSUPPORTED|not support");
    }
    assertTable("t", "1 | a", "2 | b");
  }
}
