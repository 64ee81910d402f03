package io.dovetail.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Of one key's events in a micro-batch, the last in the source's own order wins. */
class EventOrderTest {
  private final SparkSession spark = TestSpark.session();

  @TempDir Path input;
  @TempDir Path checkpoint;

  @BeforeEach
  void createTables() {
    spark.sql("CREATE TABLE t (id INT, status STRING) USING column OPTIONS (key_columns 'id')");
    // Spark then packs all files into one partition, the largest first.
    spark.conf().set("spark.sql.files.minPartitionNum", 1);
  }

  private void writeFile(String name, long modificationSeconds, String... lines)
      throws IOException {
    Files.setLastModifiedTime(
        Files.write(input.resolve(name), List.of(lines)),
        FileTime.from(modificationSeconds, TimeUnit.SECONDS));
  }

  private Dataset<Row> readFiles() {
    return spark.readStream().schema("id INT, status STRING").csv(input.toString());
  }

  private List<String> runSink(Dataset<Row> events) throws Exception {
    events
        .writeStream()
        .format("column")
        .option("tableName", "t")
        .option("userMetadata", "from the sink")
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();
    return TestSpark.rows(spark, "TABLE t ORDER BY id");
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "split files", "coalesce", "union", "join"})
  void ordersFilesByModificationTime(String shape) throws Exception {
    writeFile("b.csv", 10, "1,new", "2,a much longer first status");
    writeFile("c.csv", 20, "3,first", "2,second", "3,second", "3,third");
    writeFile("a.csv", 30, "1,delivered", "4,the largest of the three files, which is read first");
    if (shape.equals("split files")) {
      spark.conf().set("spark.sql.files.maxPartitionBytes", 9);
    }
    Dataset<Row> events =
        switch (shape) {
          case "coalesce" -> readFiles().coalesce(1).filter("id > 0");
          case "union" -> readFiles().filter("id % 2 = 0").union(readFiles().filter("id % 2 = 1"));
          case "join" -> readFiles().join(spark.range(9).selectExpr("int(id) AS id"), "id");
          default -> readFiles();
        };
    assertThat(runSink(events)).startsWith("1 | delivered", "2 | second", "3 | third").hasSize(4);
    assertThat(TestSpark.rows(spark.sql("DESCRIBE HISTORY t LIMIT 1").select("userMetadata")))
        .containsExactly("from the sink");
  }

  @Test
  void givesEachFileItsOwnRandomValues() throws Exception {
    writeFile("a.csv", 10, "1,a");
    writeFile("b.csv", 20, "2,b");
    assertThat(runSink(readFiles().selectExpr("id", "uuid() AS status")))
        .extracting(row -> row.substring(1))
        .hasSize(2)
        .doesNotHaveDuplicates();
  }

  @Test
  void failsOnEventsThatAShuffleHasReordered() throws IOException {
    writeFile("a.csv", 10, "1,new", "1,delivered");
    assertThatThrownBy(() -> runSink(readFiles().repartition(1)))
        .hasMessageContaining("CONFLICTING_ROWS");
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void ordersADeltaSourceByCommitVersion(String readChangeFeed) throws Exception {
    spark.sql(
        "CREATE TABLE log (id INT, status STRING) USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true)");
    DataStreamReader reader = spark.readStream().option("readChangeFeed", readChangeFeed);
    if (readChangeFeed.equals("true")) {
      reader.option("startingVersion", 0);
    }
    for (int round = 0; round < 2; round++) {
      spark.sql("INSERT INTO log VALUES (1, 'new')");
      spark.sql("INSERT INTO log SELECT 1, 'delivered, in a larger file, %d'".formatted(round));
      assertThat(runSink(reader.table("log").select("id", "status")))
          .containsExactly("1 | delivered, in a larger file, " + round);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"one commit", "compacted"})
  void failsOnDeltaFilesWithNoOrder(String cause) {
    spark.sql(
        "CREATE TABLE log USING delta AS SELECT 1 AS id, string(id) AS status FROM range(0, 2, 1, 2)");
    if (cause.equals("compacted")) {
      spark.sql("OPTIMIZE log");
    }
    assertThatThrownBy(() -> runSink(spark.readStream().table("log")))
        .hasMessageContaining("CONFLICTING_ROWS");
  }
}
