package io.dovetail.execution;

import static io.dovetail.compat.Scala.seq;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.DovetailExtensions;
import io.dovetail.SqlTest;
import io.dovetail.TestSpark;
import io.dovetail.compat.Scala;
import io.dovetail.storage.FileCache;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.Metadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableDefinitionTest extends SqlTest {
  private static final String KEYED =
      "CREATE TABLE t (k INT, v STRING) USING column OPTIONS (key_columns 'k')";

  @Test
  void optionsBecomePropertiesOfADeltaTable() {
    run(
        "CREATE TABLE t (k INT, v STRING) USING column OPTIONS (KEY_COLUMNS 'K', buckets 3, redundancy '1', compression 'zstd')",
        "PUT INTO t VALUES (1, 'a')");
    assertRows("SHOW TBLPROPERTIES t")
        .contains(
            "dovetail.key_columns | K",
            "dovetail.buckets | 3",
            "dovetail.redundancy | 1",
            "dovetail.format_version | 1",
            "delta.enableDeletionVectors | true");
    assertThat(table("t").files())
        .singleElement()
        .matches(file -> file.path().endsWith(".zstd.parquet"));
    assertTable("t", "1 | a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "(k DOUBLE) USING column OPTIONS (key_columns 'k')| DOUBLE",
        "(k STRING COLLATE UTF8_LCASE) USING column OPTIONS (partition_by 'k')| UTF8_LCASE",
        "(k ARRAY<INT>) USING column OPTIONS (key_columns 'k')| ARRAY<INT>",
        "(k INT) USING column OPTIONS (key_columns 'k', buckets '2000000')| 32768",
        "(k INT) USING column OPTIONS (key_columns 'k,K')| each column once",
        "(k INT, s INT) USING column OPTIONS (sequence_column 's')| key_columns",
        "(k INT) USING column OPTIONS (key_columns 'k', colocate_with 'ghost')| ghost",
        "(k INT, d INT) USING column PARTITIONED BY (d)| partition_by",
        "(k INT UNIQUE) USING column| UNIQUE",
      })
  void badDefinitionsAreRefused(String definition, String word) {
    assertThatThrownBy(() -> run("CREATE TABLE t " + definition))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(word);
    assertThat(spark.catalog().tableExists("t")).isFalse();
  }

  @Test
  void errorsPointIntoTheUsersText() {
    run(KEYED);
    assertThatThrownBy(() -> run("UPDATE t\nSET v = 'a',\n  nope = 1\nFROM t x"))
        .isInstanceOfSatisfying(
            AnalysisException.class, error -> assertThat(error.line().get()).isEqualTo(3))
        .hasMessageContaining("nope");
    assertThatThrownBy(() -> run("PUT INTO t\nSELECT 1, nope"))
        .isInstanceOfSatisfying(
            AnalysisException.class, error -> assertThat(error.line().get()).isEqualTo(2));
    assertThatThrownBy(() -> run("PUT INTO ghost VALUES (1)"))
        .hasMessageContainingAll("TABLE_OR_VIEW_NOT_FOUND", "ghost");
    assertThatThrownBy(() -> run("UPDATE ghost SET a = 1 FROM t"))
        .hasMessageContainingAll("TABLE_OR_VIEW_NOT_FOUND", "ghost");
    assertThatThrownBy(() -> run("UPDATE t SET v = max(v)")).hasMessageContaining("aggregate");
  }

  @Test
  void withoutDeltasCatalogTheErrorGivesTheSetting() {
    spark = TestSpark.sessionWith(new DovetailExtensions()::apply);
    spark.conf().set("spark.sql.catalog.spark_catalog", "builtin");
    assertThatThrownBy(() -> run(KEYED))
        .hasMessageContaining("spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog");
  }

  @Test
  void createWithAQueryIsOneCommitOrNone() {
    String create = "CREATE OR REPLACE TABLE t USING column OPTIONS (key_columns 'k') AS ";
    assertThatThrownBy(() -> run(create + "SELECT least(id, 99998) AS k FROM range(100000)"))
        .hasMessageContaining("duplicate key (k = 99998)");
    assertThat(spark.catalog().tableExists("t")).isFalse();
    run(create + "SELECT id AS k FROM range(3)");
    assertRefused("t", create + "SELECT 1 AS k FROM t").hasMessageContaining("duplicate key");
    run(
        create + "SELECT k + 1 AS k, 'x' AS v FROM t",
        "CREATE TABLE IF NOT EXISTS t USING column AS SELECT raise_error('unused') IS NULL AS k");
    assertTable("t", "1 | x", "2 | x", "3 | x");
    assertThat(table("t").foreignFiles()).isEmpty();
    assertThat(history("t", "operation", "operationMetrics.numOutputRows"))
        .containsOnly("CREATE OR REPLACE TABLE AS SELECT | 3")
        .hasSize(2);
  }

  @Test
  void aPathWithSpacesAndPercentSignsWorks(@TempDir Path directory) {
    String path = directory.resolve("my 100%25 table").toString();
    run(
        KEYED + " LOCATION '" + path + "'",
        "PUT INTO t SELECT id, 'a' FROM range(50)",
        "UPDATE t SET v = 'b' WHERE k < 2");
    run("DELETE FROM delta.`" + table("t").log().dataPath() + "` WHERE k > 2");
    FileCache.clear();
    assertTable("t", "0 | b", "1 | b", "2 | a");
  }

  @Test
  void anExistingTableIsAdoptedOnceItsKeyIsUnique() {
    String adopt = "ALTER TABLE t SET TBLPROPERTIES ('dovetail.key_columns' = 'k')";
    run("CREATE TABLE t USING delta AS VALUES (1, 'a'), (2, 'b'), (2, 'c') AS v(k, v)");
    assertRefused("t", adopt).hasMessageContaining("duplicate key (k = 2)");
    assertRefused("t", "ALTER TABLE t SET TBLPROPERTIES ('dovetail.key_colums' = 'k')")
        .hasMessageContaining("key_colums");
    run("DELETE FROM t WHERE v = 'c'", adopt, "OPTIMIZE t");
    assertThat(table("t").foreignFiles()).isEmpty();
    run("ALTER TABLE t SET TBLPROPERTIES ('dovetail.buckets' = '3')");
    assertThat(table("t").foreignFiles()).isNotEmpty();
    run("PUT INTO t VALUES (2, 'z')");
    assertThat(table("t").foreignFiles()).isEmpty();
    assertTable("t", "1 | a", "2 | z");
  }

  @Test
  void keyColumnsCannotChange() {
    run(
        KEYED
            + " TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableTypeWidening' = 'true')");
    for (String change :
        List.of("DROP COLUMN k", "RENAME COLUMN k TO j", "ALTER COLUMN k TYPE BIGINT")) {
      assertRefused("t", "ALTER TABLE t " + change).hasMessageContaining("column k of t");
    }
    run("ALTER TABLE t RENAME COLUMN v TO w", "PUT INTO t VALUES (1, 'a')");
    assertRows("SELECT w FROM t").containsExactly("a");
  }

  @Test
  void deltasOwnWritesCannotRepeatAKey() {
    run(KEYED, "PUT INTO t VALUES (1, 'a')");
    assertRefused(
            "t",
            "MERGE INTO t USING (VALUES (2), (2)) s ON k = col1 WHEN NOT MATCHED THEN INSERT (k, v) VALUES (col1, 'x')")
        .hasMessageContaining("duplicate key (k = 2)");
    assertThatThrownBy(() ->
            spark
                .sql("SELECT 1 AS k, 'b' AS v")
                .write()
                .format("delta")
                .mode("append")
                .save(table("t").log().dataPath().toString()))
        .hasMessageContaining("duplicate key (k = 1)");
    assertRefused("t", "INSERT OVERWRITE t VALUES (5, 'a'), (5, 'b')")
        .hasMessageContaining("duplicate key");
    run("INSERT OVERWRITE t SELECT k + 1, v FROM t");
    assertTable("t", "2 | a");
    run("TRUNCATE TABLE t");
    assertTable("t");
  }

  @Test
  void aNewerFormatIsReadButNotWritten() {
    run(KEYED, "PUT INTO t VALUES (1, 'a')");
    runStock(
        "ALTER TABLE t SET TBLPROPERTIES ('dovetail.format_version' = '2', 'dovetail.buckets' = 'adaptive')");
    assertRefused("t", "PUT INTO t VALUES (2, 'b')").hasMessageContaining("Upgrade Dovetail");
    assertRefused("t", "OPTIMIZE t").hasMessageContaining("Upgrade Dovetail");
    assertRows("SELECT * FROM t").containsExactly("1 | a");
  }

  @Test
  void replaceWhereIsLeftToDeltaAndChecked() {
    run(
        KEYED,
        "PUT INTO t VALUES (1, 'a'), (2, 'b')",
        "INSERT INTO t REPLACE WHERE k = 1 VALUES (1, 'c')");
    assertRefused("t", "INSERT INTO t REPLACE WHERE v = 'c' VALUES (2, 'c')")
        .hasMessageContaining("duplicate key");
    assertTable("t", "1 | c", "2 | b");
  }

  @Test
  void aTableCannotBeginWithARepeatedKey() {
    String keyed = " TBLPROPERTIES ('dovetail.key_columns' = 'k') ";
    run(
        "CREATE TABLE twice USING delta AS VALUES (1), (1) AS v(k)",
        "CREATE TABLE other USING delta AS SELECT 'a' AS x");
    assertThatThrownBy(() -> run("CREATE TABLE t USING delta" + keyed + "AS TABLE twice"))
        .hasMessageContaining("duplicate key (k = 1)");
    assertRefused("other", "REPLACE TABLE other USING delta" + keyed + "AS TABLE twice")
        .hasMessageContaining("duplicate key (k = 1)");
    assertThatThrownBy(() -> run("CREATE TABLE c SHALLOW CLONE twice" + keyed))
        .hasMessageContaining("ALTER TABLE");
    run("CREATE TABLE once USING delta" + keyed + "AS SELECT DISTINCT k FROM twice");
    assertTable("once", "1");
  }

  @Test
  void aTableWhoseOptionsNoLongerFitIsReadAndCanBeMended() {
    run(KEYED, "PUT INTO t VALUES (1, 'a')");
    runStock("ALTER TABLE t SET TBLPROPERTIES ('dovetail.key_columns' = 'gone')");
    assertRows("SELECT * FROM t").containsExactly("1 | a");
    assertRows("DESCRIBE EXTENDED t").anyMatch(row -> row.contains("dovetail.key_columns=gone"));
    assertRefused("t", "PUT INTO t VALUES (1, 'b')").hasMessageContaining("'gone'");
    run(
        "ALTER TABLE t SET TBLPROPERTIES ('dovetail.key_columns' = 'k')",
        "PUT INTO t VALUES (1, 'b')");
    assertTable("t", "1 | b");
  }

  @Test
  void deltasCodecPropertyIsTheDefaultCompression() {
    run(
        "SET spark.databricks.delta.allowArbitraryProperties.enabled=true",
        KEYED + " TBLPROPERTIES ('delta.parquet.compression.codec' = 'zstd')",
        "PUT INTO t VALUES (1, 'a')");
    assertThat(table("t").files())
        .singleElement()
        .matches(file -> file.path().endsWith(".zstd.parquet"));
  }

  @Test
  void aCheckThatNamesAColumnOnlyInALambdaIsNotSkipped() {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k') AS SELECT 1 AS k, array(5) AS sizes, 10 AS most");
    // Delta's own parser has no lambdas, but another writer's may.
    OptimisticTransaction other = table("t").log().startTransaction(Scala.none(), Scala.none());
    Metadata before = other.metadata();
    other.updateMetadata(
        new Metadata(
            before.id(),
            before.name(),
            before.description(),
            before.format(),
            before.schemaString(),
            before.partitionColumns(),
            before
                .configuration()
                .updated("delta.constraints.fits", "forall(sizes, x -> x < most)"),
            before.createdTime()),
        false);
    other.commit(seq(), DeltaOperations.ManualUpdate$.MODULE$);
    assertRefused("t", "UPDATE t SET most = 0");
  }

  @Test
  void stockDeltaGetsNoZeroOfTheWrongSignFromStatistics() {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '1') AS SELECT id AS k, double(id) AS d, 0 AS v FROM range(2)",
        "UPDATE t SET v = 1");
    assertThat(TestSpark.rows(TestSpark.stockDelta(spark), "SELECT min(d), max(d) FROM t"))
        .containsExactly("0.0 | 1.0");
  }

  @Test
  void noCheckTakesThePlaceOfAnother() {
    run(
        "CREATE TABLE t (k INT, a INT, b INT, c INT, CHECK (a > 0), CONSTRAINT check_1 CHECK (b > 0), CONSTRAINT CHECK_3 CHECK (c > 0)) USING column");
    for (String values : List.of("0, 1, 1", "1, 0, 1", "1, 1, 0")) {
      assertRefused("t", "INSERT INTO t VALUES (1, " + values + ")")
          .hasMessageContaining("CHECK constraint");
    }
    assertThatThrownBy(() ->
            run(
                "CREATE TABLE u (a INT, CONSTRAINT c CHECK (a > 0), CONSTRAINT C CHECK (a < 9)) USING column"))
        .hasMessageContaining("two constraints");
  }

  @Test
  void aCreateThatDeltaWritesCanFailAndBeRunAgain() {
    String create =
        "CREATE TABLE t USING column OPTIONS (key_columns 'k') TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true') AS ";
    assertThatThrownBy(() -> run(create + "SELECT least(id, 998) AS k FROM range(1000)"))
        .hasMessageContaining("duplicate key (k = 998)");
    run(create + "SELECT id AS k FROM range(2)");
    assertTable("t", "0", "1");
  }

  @Test
  void theFirstLoadKeepsStatisticsOfTheChosenColumns() {
    run(
        "CREATE TABLE t USING column TBLPROPERTIES ('delta.dataSkippingStatsColumns' = 'V') AS SELECT 1 AS k, 2 AS v");
    assertThat(table("t").files().get(0).stats()).contains("\"minValues\":{\"v\":2}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "targetFileSize = 0",
        "columnRewriteShare = -1",
        "columnRewriteShare = NaN",
        "memoryShuffleSize = -1m",
        "driverRows = -1"
      })
  void aWriteSettingOutOfRangeIsRefused(String setting) {
    run(KEYED, "SET spark.dovetail.write." + setting);
    assertRefused("t", "PUT INTO t SELECT 1, 'a'").hasMessageContaining("INVALID_SETTING");
  }
}
