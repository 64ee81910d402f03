package io.dovetail.connectors;

import static io.dovetail.TestSpark.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.TestSpark;
import io.dovetail.api.Dovetail;
import io.dovetail.compat.Scala;
import io.dovetail.log.TableRef;
import io.dovetail.log.WriterQueue;
import io.dovetail.table.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams from a folder of CSV files. A file is one partition of a micro-batch. */
class ColumnSinkTest {
  private static final String EVENTS = "id INT, n INT, _eventType INT";

  private final SparkSession spark = TestSpark.session();
  private int files;

  @TempDir Path input;
  @TempDir Path checkpoint;

  @Test
  void theLastEventOfAKeyWinsInOneCommit() throws Exception {
    create("key_columns 'id'");
    spark.sql("INSERT INTO t VALUES (1, 0), (2, 0), (3, 0)");
    arrive("1,1,1", "1,2,1", "2,,2", "3,,2", "3,5,0", "4,1,0", "4,,2", "5,1,0", "6,,2");
    drain(sink(source(EVENTS)).format("snappySink"));
    assertThat(rows(spark, "TABLE t")).containsExactlyInAnyOrder("1 | 2", "3 | 5", "5 | 1");
    assertThat(rows(spark, "DESCRIBE HISTORY t")).hasSize(3);
  }

  @Test
  void theGreatestSequenceWinsAcrossPartitionsAndBatches() throws Exception {
    create("key_columns 'id', sequence_column 'n'");
    spark.sql("INSERT INTO t VALUES (3, 9), (4, 9), (5, 9)");
    arrive("1,5,1", "1,4,1", "2,7,2", "3,8,1", "4,8,2", "5,9,2");
    arrive("1,3,2", "2,6,0");
    drain(sink(source(EVENTS)));
    assertThat(rows(spark, "TABLE t")).containsExactlyInAnyOrder("1 | 5", "3 | 9", "4 | 9");
  }

  @Test
  void aDeleteEventNeedsNoBucketColumn() throws Exception {
    spark.sql(
        "CREATE TABLE t (id INT, n INT NOT NULL) USING column OPTIONS (key_columns 'id', partition_by 'n')");
    spark.sql("INSERT INTO t VALUES (1, 7), (2, 7)");
    arrive("1,,2", "3,8,0");
    drain(sink(source(EVENTS)));
    arrive("4,,0");
    assertThatThrownBy(() -> drain(sink(source(EVENTS)))).hasMessageContaining("NULL");
    assertThat(rows(spark, "TABLE t")).containsExactlyInAnyOrder("2 | 7", "3 | 8");
  }

  @Test
  void eventsWithNoOrderBetweenThemFailTheQuery() throws Exception {
    create("key_columns 'id'");
    arrive("1,1,0");
    arrive("1,1,2");
    Files.setLastModifiedTime(
        input.resolve("1.csv"), Files.getLastModifiedTime(input.resolve("0.csv")));
    assertThatThrownBy(() -> drain(sink(source(EVENTS)))).hasMessageContaining("id = 1");
    assertThat(rows(spark, "TABLE t")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"3", ""})
  void anUnknownEventFailsTheQuery(String type) throws Exception {
    create("key_columns 'id'");
    arrive("1,1,0", "2,1," + type);
    assertThatThrownBy(() -> drain(sink(source(EVENTS)))).hasMessageContaining("_eventType");
    assertThat(rows(spark, "TABLE t")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "key_columns 'id'",
        "key_columns 'id', delta.enableChangeDataFeed 'true'",
        "delta.enableChangeDataFeed 'true'"
      })
  void aReplayedBatchHasNoEffect(String options) throws Exception {
    create(options);
    arrive("1,1");
    drain(sink(source("id INT, n INT")));
    spark.sql("UPDATE t SET n = 7");
    forgetCommitOfFirstBatch();
    arrive("2,2");
    drain(sink(source("id INT, n INT")));
    assertThat(rows(spark, "TABLE t")).containsExactlyInAnyOrder("1 | 7", "2 | 2");
  }

  @Test
  void aBatchOlderThanTheLastHasNoEffect() {
    create("key_columns 'id'");
    spark.conf().set("spark.databricks.delta.write.txnAppId", "loader");
    for (long batch : new long[] {1, 2, 1}) {
      spark.conf().set("spark.databricks.delta.write.txnVersion", batch);
      spark.sql("PUT INTO t VALUES (1, " + batch + ")");
    }
    assertThat(rows(spark, "TABLE t")).containsExactly("1 | 2");
  }

  @Test
  void aReplayedBatchThatChangedNothingStillHasNoEffect() throws Exception {
    create("key_columns 'id'");
    arrive("1,,2");
    drain(sink(source(EVENTS)));
    spark.sql("INSERT INTO t VALUES (1, 1)");
    forgetCommitOfFirstBatch();
    drain(sink(source(EVENTS)));
    assertThat(rows(spark, "TABLE t")).containsExactly("1 | 1");
  }

  @Test
  void twoQueriesKeepTheirOwnBatchIds(@TempDir Path otherCheckpoint) throws Exception {
    create("");
    arrive("1,1");
    drain(sink(source("id INT, n INT")));
    drain(sink(source("id INT, n INT")).option("checkpointLocation", otherCheckpoint.toString()));
    assertThat(rows(spark, "TABLE t")).containsExactly("1 | 1", "1 | 1");
  }

  @Test
  void keepsAnAggregateUpToDate() throws Exception {
    create("key_columns 'id'");
    Dataset<Row> sums = source("id INT, n INT").groupBy("id").sum("n").toDF("id", "n");
    arrive("1,1", "2,1", "1,2");
    drain(sink(sums).outputMode("update"));
    arrive("1,10");
    drain(sink(sums).outputMode("update"));
    assertThat(rows(spark, "TABLE t")).containsExactlyInAnyOrder("1 | 13", "2 | 1");
    assertThatThrownBy(() -> drain(sink(sums).outputMode("complete")))
        .hasMessageContaining("complete mode");
  }

  @Test
  void putInForeachBatchHonoursDeltasTransactionSettings() throws Exception {
    create("key_columns 'id'");
    VoidFunction2<Dataset<Row>, Long> put =
        (batch, id) -> {
          batch.sparkSession().conf().set("spark.databricks.delta.write.txnAppId", "loader");
          batch.sparkSession().conf().set("spark.databricks.delta.write.txnVersion", id);
          Dovetail.putInto("t", batch);
        };
    arrive("1,1");
    drain(sink(source("id INT, n INT")).foreachBatch(put));
    spark.sql("UPDATE t SET n = 7");
    forgetCommitOfFirstBatch();
    arrive("2,2");
    drain(sink(source("id INT, n INT")).foreachBatch(put));
    assertThat(rows(spark, "TABLE t")).containsExactlyInAnyOrder("1 | 7", "2 | 2");
  }

  @Test
  void streamsFromOnePathToAnother(@TempDir Path tables) throws Exception {
    String from = tables.resolve("from").toString();
    String to = tables.resolve("to").toString();
    spark.range(2).write().format("column").save(from);
    spark.range(1).write().format("column").option("key_columns", "id").save(to);
    Dataset<Row> stream = spark.readStream().format("column").load(from);
    drain(
        stream
            .writeStream()
            .format("column")
            .option("path", to)
            .option("checkpointLocation", checkpoint.toString()));
    assertThat(rows(spark.read().format("column").load(to))).containsExactlyInAnyOrder("0", "1");
  }

  @Test
  void aStreamInDeltasFormatGoesOnAfterAdoptionAndKeepsKeyAndLayout() throws Exception {
    spark.sql("CREATE TABLE t (id INT, n INT) USING delta");
    Callable<StreamingQuery> toTable =
        () ->
            source("id INT, n INT")
                .writeStream()
                .format("delta")
                .option("checkpointLocation", checkpoint.toString())
                .toTable("t");
    arrive("1,1");
    drain(toTable.call());
    spark.sql("ALTER TABLE t SET TBLPROPERTIES ('dovetail.key_columns' = 'id')");
    spark.sql("OPTIMIZE t");
    spark.conf().set(Settings.AUTO_COMPACTION, "false");
    forgetCommitOfFirstBatch();
    arrive("2,2");
    drain(toTable.call());
    arrive("2,3");
    assertThatThrownBy(() -> drain(toTable.call())).hasMessageContaining("duplicate key");
    assertThat(rows(spark, "TABLE t")).containsExactlyInAnyOrder("1 | 1", "2 | 2");
    assertThat(rows(spark, "SELECT sum(foreign_files) FROM dovetail_health('t')"))
        .containsExactly("0");
    assertThatThrownBy(() -> sink(source(EVENTS)).toTable("t")).hasMessageContaining("delta");
  }

  @Test
  void deltasOwnSinkCannotRepeatAKey() throws Exception {
    create("key_columns 'id'");
    arrive("1,1", "1,2");
    DataStreamWriter<Row> evolving =
        sink(source("id INT, n INT")).format("delta").option("mergeSchema", "true");
    assertThatThrownBy(() -> drain(evolving.toTable("t"))).hasMessageContaining("duplicate key");
  }

  @Test
  void aQueryThatWaitsForAnotherWriterStopsCleanly() throws Exception {
    create("key_columns 'id'");
    arrive("1,1");
    TableRef table = TableRef.of(DeltaLog.forTable(spark, new TableIdentifier("t")), Scala.none());
    StreamingQuery query =
        WriterQueue.run(
            spark,
            table,
            () -> {
              try {
                StreamingQuery waiting = sink(source("id INT, n INT")).start();
                while (waiting.isActive() && !anotherThreadIsInTheQueue()) {
                  Thread.sleep(20);
                }
                waiting.stop();
                return waiting;
              } catch (TimeoutException | InterruptedException e) {
                throw new IllegalStateException(e);
              }
            });
    assertThat(Scala.optional(query.exception())).isEmpty();
    drain(sink(source("id INT, n INT")));
    assertThat(rows(spark, "TABLE t")).containsExactly("1 | 1");
  }

  @Test
  void checkingABatchIdTakesNoJob() throws Exception {
    create("key_columns 'id'");
    arrive("1,1");
    drain(sink(source("id INT, n INT")));
    arrive("2,2");
    int before = spark.sparkContext().dagScheduler().numTotalJobs();
    drain(sink(source("id INT, n INT")));
    assertThat(spark.sparkContext().dagScheduler().numTotalJobs() - before).isBetween(1, 2);
  }

  @Test
  void refusesToStartWithoutATable() {
    assertThatThrownBy(() -> sink(source(EVENTS)).start())
        .hasMessageContaining("TABLE_OR_VIEW_NOT_FOUND");
    assertThatThrownBy(() -> source(EVENTS).writeStream().format("column").start())
        .hasMessageContaining("tableName");
  }

  private static boolean anotherThreadIsInTheQueue() {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(thread -> thread.getKey().getName().startsWith("stream execution"))
        .flatMap(thread -> Arrays.stream(thread.getValue()))
        .anyMatch(frame -> frame.getClassName().equals(WriterQueue.class.getName()));
  }

  private void create(String options) {
    spark.sql("CREATE TABLE t (id INT, n INT) USING column OPTIONS (" + options + ")");
  }

  private void arrive(String... lines) throws IOException {
    Files.write(input.resolve(files++ + ".csv"), List.of(lines));
  }

  /** As if the query had died between the table's commit and its own. */
  private void forgetCommitOfFirstBatch() throws IOException {
    Files.delete(checkpoint.resolve("commits/0"));
    Files.deleteIfExists(checkpoint.resolve("commits/.0.crc"));
  }

  private Dataset<Row> source(String schema) {
    return spark.readStream().schema(schema).csv(input.toString());
  }

  private DataStreamWriter<Row> sink(Dataset<Row> stream) {
    return stream
        .writeStream()
        .format("column")
        .option("tableName", "t")
        .option("checkpointLocation", checkpoint.toString());
  }

  private static void drain(DataStreamWriter<Row> writer) throws TimeoutException {
    drain(writer.start());
  }

  private static void drain(StreamingQuery query) throws TimeoutException {
    try {
      query.processAllAvailable();
    } finally {
      query.stop();
    }
  }
}
