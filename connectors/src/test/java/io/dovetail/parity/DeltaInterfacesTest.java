package io.dovetail.parity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delta.tables.DeltaTable;
import io.dovetail.TestSpark;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Observation;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.util.QueryExecutionListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Spark's and Delta's other interfaces do and report on a column table. */
class DeltaInterfacesTest {
  private final Twin twin = Twin.column();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM %s",
        "UPDATE %s SET v = ''",
        "PUT INTO %s VALUES (1, '', NULL)",
        "INSERT INTO %s VALUES (500, '', NULL)",
        "DELETE FROM %s USING range(9)",
        "MERGE INTO %s USING (FROM range(1)) ON true WHEN MATCHED THEN DELETE"
      })
  void refusesAPastVersionAsTheTarget(String statement) {
    String target = "delta.`%s@v0`".formatted(twin.create().append(100, Map.of()).getDirectory());
    assertThatThrownBy(() -> twin.run(statement.formatted(target)))
        .isInstanceOf(AnalysisException.class)
        .isNotInstanceOf(ParseException.class);
    assertThat(twin.getChecker().snapshot().version()).isOne();
  }

  @Test
  void listsInputFilesAndRecordsPredicates() {
    assertThat(twin.create().spark.table("t").inputFiles())
        .extracting(file -> Path.of(URI.create(file)))
        .containsExactly(twin.locateNewestFile());
    assertThat(
            twin.run("UPDATE t SET v = '' WHERE id = 3")
                .queryLastCommit("operationParameters.predicate"))
        .matches(".*id#\\d+L = .*3.*");
    assertThat(
            twin.run("DELETE FROM t WHERE id > 20")
                .queryLastCommit("operationParameters.predicate"))
        .matches(".*id#\\d+L > .*20.*");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE t (id BIGINT) USING delta %s",
        "CREATE TABLE t USING delta %s AS FROM range(0)",
        "REPLACE TABLE adopted USING delta %s AS FROM range(0)"
      })
  void createsInDeltasFormatWhatAdoptionGives(String statement) {
    String properties = "TBLPROPERTIES ('dovetail.key_columns' = 'id')";
    twin.run(
        "CREATE TABLE adopted (id BIGINT) USING delta", "ALTER TABLE adopted SET " + properties);
    String expected = twin.query("SHOW TBLPROPERTIES adopted");
    String name = statement.contains("adopted") ? "adopted" : "t";
    assertThat(twin.run(statement.formatted(properties)).query("SHOW TBLPROPERTIES " + name))
        .isEqualTo(expected);
    assertThat(twin.query("EXPLAIN PUT INTO " + name + " VALUES (1)"))
        .contains("on the bucket writer");
  }

  @ParameterizedTest
  @ValueSource(strings = {"insert", "save", "merge", "create", "fallback"})
  @Timeout(60)
  void completesObservations(String kind) throws Exception {
    twin.create();
    Observation observation = new Observation();
    Dataset<Row> rows = twin.selectRows(100).observe(observation, functions.count("id").as("n"));
    switch (kind) {
      case "merge" ->
          DeltaTable.forName(twin.spark, "t")
              .as("t")
              .merge(rows.as("r"), "t.id = r.id")
              .whenMatched()
              .updateAll()
              .whenNotMatched()
              .insertAll()
              .execute();
      case "create" -> rows.writeTo("other").using("column").option("key_columns", "id").create();
      case "save" ->
          rows.write().format("column").mode("append").save(twin.getDirectory().toString());
      case "fallback" -> {
        twin.set("parquet.enable.dictionary", false);
        rows.write().insertInto("t");
      }
      default -> rows.write().insertInto("t");
    }
    assertThat(observation.getAsJava()).containsEntry("n", 30L);
  }

  @Test
  void reportsSparksStatementsToQueryListeners() throws TimeoutException {
    List<String> events = new CopyOnWriteArrayList<>();
    twin.spark
        .listenerManager()
        .register(
            new QueryExecutionListener() {
              @Override
              public void onSuccess(String action, QueryExecution query, long nanoseconds) {
                events.add(action + " " + query.analyzed().nodeName());
              }

              @Override
              public void onFailure(String action, QueryExecution query, Exception failure) {
                events.add("failed " + query.analyzed().nodeName());
              }
            });
    twin.create()
        .append(100, Map.of())
        .run(
            "PUT INTO t VALUES (1, '', NULL)",
            "UPDATE t SET v = ''",
            "DELETE FROM t WHERE id = 1",
            "INSERT OVERWRITE t TABLE t");
    assertThatThrownBy(() -> twin.append(100, Map.of())).hasMessageContaining("duplicate key");
    twin.spark.sparkContext().listenerBus().waitUntilEmpty();
    assertThat(events)
        .containsSubsequence(
            "create CreateTableAsSelect",
            "append AppendData",
            "command MergeIntoCommand",
            "command UpdateCommand",
            "command DeleteCommand",
            "overwrite OverwriteByExpression",
            "failed AppendData");
  }

  @Test
  void asksForAnAliasOfADataFrameThatPySparkPassed() {
    twin.create().run("CREATE TEMP VIEW _pyspark_0f3a AS TABLE t");
    assertThatThrownBy(() -> twin.run("SELECT * FROM ej(t, _pyspark_0f3a, 'id')"))
        .hasMessageContaining("JOIN_NEEDS_ALIAS");
  }

  @Test
  void keepsTheKeyWhenSaveAsTableOverwrites() {
    twin.create().selectRows(100).write().format("column").mode("overwrite").saveAsTable("t");
    assertThat(twin.query("PUT INTO t VALUES (100, '', NULL), (1, '', NULL)"))
        .isEqualTo("2 | 1 | 1");
    twin.selectRows(200).drop("s").write().format("column").mode("overwrite").saveAsTable("t");
    assertThat(twin.query("PUT INTO t VALUES (200, '')")).isEqualTo("1 | 1 | 0");
    assertThat(twin.query("SELECT count(*) FROM dovetail_health('t')")).isEqualTo("1");
    assertThatThrownBy(() ->
            twin.selectRows(0)
                .drop("id")
                .write()
                .format("column")
                .mode("overwrite")
                .saveAsTable("t"))
        .hasMessageContaining("key_columns");
  }

  @Test
  void createsWithTheOptionsOfAWrite(@TempDir Path directory) {
    String path = GuardedFileSystem.SCHEME + ":" + directory;
    for (int attempt = 0; attempt < 2; attempt++) {
      twin.selectRows(0)
          .write()
          .format("column")
          .options(GuardedFileSystem.REGISTRATION)
          .option(GuardedFileSystem.ROLE, "owner")
          .option("key_columns", "id")
          .option("userMetadata", "first")
          .option("txnAppId", "loader")
          .option("txnVersion", 1)
          .mode("overwrite")
          .save(path);
    }
    assertThat(
            TestSpark.rows(
                twin.spark
                    .sql("DESCRIBE HISTORY delta.`" + directory + "`")
                    .select("version", "userMetadata")))
        .containsExactly("0 | first");
  }
}
