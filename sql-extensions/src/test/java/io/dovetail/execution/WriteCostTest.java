package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.SqlTest;
import io.dovetail.compat.Scala;
import io.dovetail.log.TableRef;
import io.dovetail.log.TableState;
import io.dovetail.read.KeyMatches;
import io.dovetail.storage.TableFiles;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Pins what statements cost, in jobs, shuffled rows and files. */
class WriteCostTest extends SqlTest {
  @BeforeEach
  void load() {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '4') AS SELECT id AS k, id % 10 AS g, 'v' || id AS v FROM range(400000)",
        "CREATE TEMP VIEW batch AS SELECT id * 20 + 7 AS k FROM range(25000)");
  }

  private List<String> last(String metrics) {
    return history(
        "t LIMIT 1",
        ("operation, " + metrics.replaceAll("(\\w+)", "operationMetrics.$1")).split(","));
  }

  private long physicalRows() {
    return table("t").files().stream()
        .mapToLong(file -> (Long) file.numPhysicalRecords().get())
        .sum();
  }

  @Test
  void putIsOneJobThatShufflesOnlyItsSourceAndCopiesNoRow() {
    List<String> loaded = table("t").files().stream().map(AddFile::path).toList();
    Cost cost = Cost.of(spark, "PUT INTO t SELECT k, 0, 'new' FROM batch");
    assertThat(cost.jobs()).isEqualTo(1);
    assertThat(cost.rowsScanned()).as("the source's rows").isEqualTo(25_000);
    assertThat(table("t").snapshot().version()).isEqualTo(1);
    assertThat(table("t").files()).extracting(AddFile::path).containsAll(loaded).hasSize(8);
    assertThat(physicalRows()).isEqualTo(425_000);
    assertThat(last("numTargetRowsUpdated, numTargetRowsInserted, numTargetRowsCopied"))
        .containsExactly("MERGE | 20000 | 5000 | 0");
  }

  @Test
  void creatingATableRunsNoJobBesideItsQuery() {
    assertThat(Cost.of(spark, "CREATE TABLE a (k INT PRIMARY KEY) USING column").jobs()).isZero();
    assertThat(Cost.of(spark, "CREATE TABLE b USING column AS SELECT * FROM batch").jobs()).isOne();
  }

  @Test
  void aStatementOnOneRowIsAtMostOneTask() {
    assertThat(Cost.of(spark, "PUT INTO t VALUES (5, 0, 'x')")).isEqualTo(new Cost(0, 0, 0, 0));
    assertThat(Cost.of(spark, "UPDATE t SET g = g + 1 WHERE k = 6"))
        .isEqualTo(new Cost(1, 1, 0, 1));
    assertThat(last("numUpdatedRows, numCopiedRows")).containsExactly("UPDATE | 1 | 0");
    assertThat(Cost.of(spark, "SELECT * FROM t WHERE k = 6")).isEqualTo(new Cost(1, 1, 0, 1));
    assertThat(Cost.of(spark, "DELETE FROM t WHERE k IN (7, -1)")).isEqualTo(new Cost(1, 1, 0, 1));
    assertThat(last("numDeletedRows")).containsExactly("DELETE | 1");
  }

  @Test
  void updateByKeyShufflesOnlyItsSourceAndScansNothing() {
    for (String rest :
        List.of(
            "WHERE EXISTS (SELECT 1 FROM batch b WHERE b.k = t.k)",
            "FROM batch b WHERE b.k = t.k")) {
      Cost cost = Cost.of(spark, "UPDATE t SET v = 'x' " + rest);
      assertThat(cost.jobs()).isEqualTo(1);
      assertThat(cost.recordsShuffled()).as("blocks of the source's rows").isBetween(4L, 20L);
      assertThat(cost.rowsScanned()).as("the source's rows").isEqualTo(25_000);
      assertThat(last("numUpdatedRows")).containsExactly("UPDATE | 20000");
    }
  }

  @Test
  void anUpdateOfMostRowsRewritesColumnsAndShufflesNothing() {
    Cost cost =
        Cost.of(
            spark,
            "UPDATE t SET a.v = s.v FROM t a JOIN (SELECT id AS g, string(id) AS v FROM range(9)) s ON a.g = s.g");
    assertThat(cost.recordsShuffled()).isZero();
    assertThat(table("t").files()).hasSize(4).allMatch(file -> file.deletionVector() == null);
    assertThat(last("numUpdatedRows, numCopiedRows")).containsExactly("UPDATE | 360000 | 40000");
  }

  @Test
  void aScanRunsNoListingJobAndSkipsPages() {
    run("DELETE FROM t WHERE k % 100 = 0");
    assertThat(Cost.of(spark, "SELECT * FROM t WHERE v = 'none'").jobs()).isEqualTo(1);
    assertThat(Cost.of(spark, "SELECT * FROM t WHERE k BETWEEN 1001 AND 1002").rowsScanned())
        .isLessThan(40_000);
    assertRows("SELECT count(*), count(DISTINCT _metadata.file_name) FROM t")
        .containsExactly("396000 | 4");
  }

  @Test
  void jobsAreDescribed() {
    spark
        .udf()
        .register(
            "description",
            (UDF1<Long, String>) key -> TaskContext.get().getLocalProperty("spark.job.description"),
            DataTypes.StringType);
    run("PUT INTO t SELECT id, 0, description(id) FROM range(1)");
    assertRows("SELECT v FROM t WHERE k = 0").containsExactly("PUT t");
  }

  /** A task takes many buckets in turn, and their sorted rows together need not fit the heap. */
  @Test
  void aTaskKeepsNothingOfASearchThatIsOver() {
    TableFiles files =
        TableState.of(spark, TableRef.of(table("t").log(), Scala.none()), table("t").snapshot())
            .files();
    TaskContext$ tasks = TaskContext$.MODULE$;
    tasks.setTaskContext(tasks.empty());
    try {
      var search =
          new WeakReference<>(
              new KeyMatches(files, 0, 1, new StructType(), Collections.emptyIterator()));
      System.gc();
      assertThat(search.get()).isNull();
    } finally {
      tasks.unset();
    }
  }

  /** Without its native library, Hadoop's local file system runs chmod for each file. */
  @Test
  void aWriteStartsNoProcess(@org.junit.jupiter.api.io.TempDir Path directory) throws IOException {
    Path events = directory.resolve("events.jfr");
    try (jdk.jfr.Recording recording = new jdk.jfr.Recording()) {
      recording.enable("jdk.ProcessStart");
      recording.start();
      run("PUT INTO t VALUES (5, 0, 'x')");
      new ProcessBuilder(
              Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-version")
          .start()
          .onExit()
          .join();
      recording.dump(events);
    }
    assertThat(jdk.jfr.consumer.RecordingFile.readAllEvents(events))
        .extracting(event -> event.getString("command"))
        .as("only the one that shows that starts are recorded")
        .singleElement()
        .asString()
        .endsWith("-version");
  }
}
