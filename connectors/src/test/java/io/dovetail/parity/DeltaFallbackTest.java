package io.dovetail.parity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Dovetail does not implement runs on Delta's path, with the key enforced and a reason. */
@Tag("slow")
class DeltaFallbackTest {
  private static final String CRYPTO = "parquet.crypto.factory.class";
  private static final String FACTORY = FixedKeyEncryption.class.getName();

  private final Twin twin = Twin.column();

  private void assertKeyIsEnforced() {
    assertThatThrownBy(() -> twin.run("INSERT INTO t SELECT * FROM t WHERE id = 5"))
        .hasMessageContaining("duplicate key");
  }

  @ParameterizedTest
  @CsvSource({
    "replaceUsing, id, insertInto",
    "replaceUsing, id, save",
    "replaceOn, old.id = 1, insertInto",
    "replaceWhere, id = 1, save"
  })
  void replacesOnlyTheMatchingRow(String option, String value, String method) {
    var writer =
        twin.create()
            .spark
            .sql("SELECT id, 'new' AS v, s FROM t WHERE id = 1")
            .write()
            .mode("overwrite")
            .option(option, value);
    if (option.equals("replaceOn")) {
      writer.option("targetAlias", "old");
    }
    if (method.equals("save")) {
      writer.format("column").save(twin.getDirectory().toString());
    } else {
      // Spark passes options on only with the format of a table provider.
      writer.format("delta").insertInto("t");
    }
    assertThat(twin.query("SELECT count(*), count_if(v = 'new') FROM t")).isEqualTo("30 | 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"session", "properties"})
  void encryptsEveryFile(String source) throws IOException {
    twin.set("spark.sql.parquet.compression.codec", "none");
    if (source.equals("session")) {
      twin.set(CRYPTO, FACTORY).create();
    } else {
      twin.create("'%s' = '%s'".formatted(CRYPTO, FACTORY)).set(CRYPTO, FACTORY);
    }
    twin.run(
        "PUT INTO t VALUES (1, 'abcdefghij', NULL)",
        "UPDATE t SET v = 'abcdefghij' WHERE id = 2",
        "OPTIMIZE t");
    assertThat(twin.hasOnDisk("abcdefghij")).isFalse();
    assertThat(twin.query("SELECT count(*) FROM t WHERE v = 'abcdefghij'")).isEqualTo("2");
    assertKeyIsEnforced();
  }

  @Test
  void readsAnAdoptedEncryptedTable() {
    twin.set(CRYPTO, FACTORY)
        .run(
            "CREATE TABLE t USING delta AS " + Twin.ROWS,
            "ALTER TABLE t SET TBLPROPERTIES ('dovetail.key_columns' = 'id')");
    assertThat(twin.query("SELECT count(v) FROM t")).isEqualTo("30");
  }

  @Test
  void deletesWithoutADeletionVector() throws IOException {
    twin.set("spark.sql.parquet.compression.codec", "none")
        .create()
        .run("PUT INTO t VALUES (100, 'erased', NULL), (101, 'kept', NULL)");
    assertThat(twin.hasOnDisk("erased")).isTrue();
    twin.set("spark.databricks.delta.delete.deletionVectors.persistent", false)
        .set("spark.databricks.delta.retentionDurationCheck.enabled", false)
        .run("DELETE FROM t WHERE id = 100", "VACUUM t RETAIN 0 HOURS");
    assertThat(twin.hasOnDisk("erased")).isFalse();
    assertThat(twin.query("EXPLAIN PUT INTO t TABLE t")).contains("on the bucket writer");
  }

  @Test
  void writesBloomFilters() {
    twin.create()
        .set("parquet.bloom.filter.enabled#v", true)
        .run("PUT INTO t SELECT id, uuid(), NULL FROM range(100, 200, 1, 1)");
    assertThat(
            twin.readNewestFooter().getBlocks().get(0).getColumns().get(1).getBloomFilterOffset())
        .isPositive();
  }

  @Test
  void evolvesTheSchemaOnlyWhenTheRowsRequireIt() {
    twin.create().set("spark.databricks.delta.schema.autoMerge.enabled", true);
    twin.run("INSERT INTO t BY NAME SELECT 100L AS id, 7 AS added");
    assertThat(twin.query("SELECT max(added) FROM t")).isEqualTo("7");
    assertThatThrownBy(() -> twin.run("INSERT INTO t BY NAME SELECT 100L AS id, 8 AS other"))
        .hasMessageContaining("duplicate key");
  }

  @Test
  void explainsAnUnclassifiedSettingOrOption() {
    twin.create();
    assertThat(twin.query("EXPLAIN INSERT INTO t WITH (future = 1) TABLE t"))
        .contains("because the option future is set");
    assertThatThrownBy(() -> twin.run("PUT INTO t WITH (replaceWhere = 'id = 1') TABLE t"))
        .isInstanceOf(AnalysisException.class);
    twin.set("spark.databricks.delta.future", "value");
    for (String statement :
        List.of(
            "TABLE t",
            "PUT INTO t TABLE t",
            "INSERT OVERWRITE t TABLE t",
            "DELETE FROM t",
            "MERGE INTO t USING (FROM range(1)) r ON t.id = r.id WHEN MATCHED THEN DELETE")) {
      assertThat(twin.query("EXPLAIN " + statement))
          .as(statement)
          .contains("because the setting spark.databricks.delta.future is set");
    }
    assertThat(
            twin.run("INSERT OVERWRITE t SELECT * FROM t WHERE id < 9")
                .query("SELECT count(v) FROM t"))
        .isEqualTo("9");
    assertKeyIsEnforced();
  }

  @Test
  void skipsAMissingFileInAWriteOnlyOnRequest() throws IOException {
    Files.delete(twin.create().append(100, Map.of()).locateNewestFile());
    String update = "UPDATE t SET v = 'new' WHERE v LIKE '%j5'";
    assertThat(Twin.describeOutcome(() -> twin.query(update)))
        .isEqualTo("FAILED_READ_FILE.FILE_NOT_EXIST");
    twin.set("spark.sql.files.ignoreMissingFiles", true);
    assertThat(Twin.describeOutcome(() -> twin.query("OPTIMIZE t")))
        .isEqualTo("FAILED_READ_FILE.FILE_NOT_EXIST");
    assertThat(twin.query(update)).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'delta.columnMapping.mode' = 'name', 'delta.enableIcebergCompatV2' = 'true'",
        "'delta.compatibility.symlinkFormatManifest.enabled' = 'true'"
      })
  void adoptsATableThatCannotHaveDeletionVectors(String properties) {
    twin.run(
        "CREATE TABLE t USING delta TBLPROPERTIES (%s) AS %s".formatted(properties, Twin.ROWS),
        "ALTER TABLE t SET TBLPROPERTIES ('dovetail.key_columns' = 'id')");
    assertThat(twin.query("PUT INTO t VALUES (1, 'new', NULL)")).isEqualTo("1 | 1 | 0");
    assertThat(twin.listFiles()).allMatch(file -> file.deletionVector() == null);
  }
}
