package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.compat.Scala;
import io.dovetail.log.Checkpoints;
import io.dovetail.table.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An acknowledged write is never lost, and files are no more visible than the umask allows. */
class DurabilityTest extends DirectoryTest {
  @Test
  void losesNoIncrementOfACachedTable() throws InterruptedException {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k') AS SELECT 1 AS k, 0 AS v",
        "CACHE TABLE t");
    List<Thread> threads =
        Stream.generate(() ->
                new Thread(() ->
                    IntStream.range(0, 8).forEach(i -> run("PUT INTO t SELECT k, v + 1 FROM t"))))
            .limit(8)
            .toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    assertRows("SELECT v FROM t").containsExactly("64");
    run("UNCACHE TABLE t");
  }

  @Test
  void readsPastACacheThatAnotherApplicationOutdated() {
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k') AS SELECT 1 AS k, 0 AS v",
        "CACHE TABLE t");
    // A separate shared state has a cache of its own.
    SparkSession other =
        new SparkSession(
            spark.sparkContext(),
            Scala.none(),
            Scala.none(),
            spark.extensions(),
            Scala.map(Map.<String, String>of()),
            Scala.map(Map.<String, String>of()));
    other.sql("UPDATE delta.`%s` SET v = 10".formatted(table("t").log().dataPath()));
    assertRows("SELECT v FROM t").containsExactly("0");
    run("PUT INTO t SELECT k, v + 1 FROM t", "UNCACHE TABLE t");
    assertRows("SELECT v FROM t").containsExactly("11");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void readsADivergedCopyThatReplacedTheDirectory(int furtherCommits) throws IOException {
    Path table = create("t", ", buckets '1'", "SELECT id AS k FROM range(4)");
    Path copy = copy(table, "copy");
    run(
        "DELETE FROM " + name(table) + " WHERE k = 1",
        "DELETE FROM " + name(copy) + " WHERE k = 2");
    IntStream.range(0, furtherCommits)
        .forEach(i -> run("ALTER TABLE " + name(copy) + " SET TBLPROPERTIES (a = 'b')"));
    assertThat(rows(table)).containsExactly("0", "2", "3");
    FileUtils.deleteDirectory(table.toFile());
    Files.move(copy, table);
    run("REFRESH TABLE " + name(table));
    assertThat(rows(table)).containsExactly("0", "1", "3");
  }

  private List<Path> recordSyncs(String statement) throws IOException {
    Path events = root.resolve("events.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("jdk.FileForce").withoutThreshold();
      recording.start();
      run(statement);
      recording.dump(events);
    }
    return RecordingFile.readAllEvents(events).stream()
        .sorted(Comparator.comparing(RecordedEvent::getEndTime))
        .map(event -> Path.of(event.getString("path")))
        .filter(path -> path.startsWith(root))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", delta.enableChangeDataFeed 'true'"})
  void syncsNewFilesBeforeTheLogEntry(String options) throws IOException {
    Path table = root.resolve("t");
    assertThat(
            recordSyncs(
                "CREATE TABLE %s USING column OPTIONS (key_columns 'k', buckets '1'%s) AS SELECT id AS k FROM range(0, 4, 1, 1)"
                    .formatted(name(table), options)))
        .contains(root, table);
    List<String> before = storedFiles(table);
    List<Path> synced = recordSyncs("PUT INTO " + name(table) + " VALUES (1)");
    List<Path> created =
        storedFiles(table).stream()
            .filter(file -> !before.contains(file))
            .map(table::resolve)
            .toList();
    assertThat(created).as("a data file and a deletion vector").hasSize(2);
    assertThat(synced)
        .containsAll(created)
        .contains(table)
        .anyMatch(path -> path.toString().endsWith(".tmp"))
        .endsWith(table.resolve("_delta_log"));
    spark.conf().set(Settings.SYNC, false);
    assertThat(recordSyncs("PUT INTO " + name(table) + " VALUES (9)")).isEmpty();
    assertThat(rows(table)).containsExactly("0", "1", "2", "3", "9");
  }

  @Test
  void appliesHadoopsUmask() throws IOException {
    spark.conf().set("fs.permissions.umask-mode", "077");
    Path table = create("t", ", delta.checkpointInterval '1'", "SELECT id AS k FROM range(40)");
    run("PUT INTO " + name(table) + " VALUES (1)");
    Checkpoints.awaitIdle();
    try (Stream<Path> files = Files.walk(table)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
            .as("mode of %s", file)
            .isEqualTo("rw-------");
      }
    }
  }
}
