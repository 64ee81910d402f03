package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.TestSpark;
import io.dovetail.storage.FileCache;
import io.dovetail.write.CompactionPolicy;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pins the calls that statements make to an object store, on a table of four buckets. */
class FileSystemCallsTest extends DirectoryTest {
  /** The entry and its checksum, and the check that the table has not been dropped. */
  private static final List<String> COMMIT = List.of("2 create log", "4 status log");

  private void create(String query) {
    FileCache.clear();
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '4') LOCATION 'counted:%s/t' AS %s"
            .formatted(root, query));
  }

  /** Leaves out listings of the log, of which a slowly analysed statement makes one more. */
  private List<String> calls(String statement) {
    List<String> calls = CountedFileSystem.callsOf(() -> spark.sql(statement).collectAsList());
    assertThat(calls)
        .filteredOn(call -> call.contains("list"))
        .singleElement()
        .asString()
        .matches("[123] list log");
    return calls.stream().filter(call -> !call.contains("list")).toList();
  }

  /** Each bucket has a cached file, and one that the last PUT wrote and nobody has read. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          PUT INTO t VALUES (500, 1) | 1 create data, 1 create vector, 1 open data
          PUT INTO t SELECT id * 100, 2 FROM range(500) | 4 create data, 1 create vector, 4 open data
          UPDATE t SET v = 3 WHERE k = 501 | 1 create data, 1 create vector, 1 open data
          UPDATE t SET v = 4 FROM range(1000, 1100) WHERE k = id | 4 create data, 4 create vector, 4 open data
          DELETE FROM t WHERE k = 502 | 1 create vector, 1 open data
          """)
  void aWriteOpensOnlyNewFilesOfItsBuckets(String statement, String expected) {
    create("SELECT id AS k, 0 AS v FROM range(40000)");
    run("PUT INTO t SELECT id, 1 FROM range(100)");
    assertThat(calls(statement))
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(COMMIT.stream(), Stream.of(expected.split(", "))).toList());
  }

  @Test
  void aQueryFetchesEachSmallFileOnce() {
    create("SELECT id AS k, 0 AS v FROM range(40000)");
    assertThat(calls("SELECT * FROM t WHERE k = 503")).containsExactly("1 open data", "1 open log");
    assertThat(calls("SELECT sum(v) FROM t")).containsExactly("3 open data");
    assertThat(calls("SELECT sum(k) FROM t")).isEmpty();
  }

  @Test
  void largeFilesAreReadInPartsWithTheSameRows() {
    String rows = "SELECT id AS k, sha2(string(id), 256) AS v, array(id) AS a FROM range(400000)";
    create(rows);
    assertThat(table("t").files()).allMatch(file -> file.size() > 4 << 20);
    run("UPDATE t SET a = array(k) WHERE k % 2 = 0", "UPDATE t SET k = k WHERE k IN (0, 399999)");
    String digest = "SELECT count(*), bit_xor(xxhash64(*)) FROM ";
    assertRows(digest + "t").isEqualTo(TestSpark.rows(spark, digest + "(" + rows + ")"));
  }

  @Test
  void compactionFetchesOnlyTheFilesThatNoPutHasRead() {
    create("SELECT id AS k, 0 AS v FROM range(100)");
    String put = "PUT INTO t SELECT id, 1 FROM range(%d00, %<d99)";
    IntStream.range(1, CompactionPolicy.FILES_PER_TIER - 1)
        .forEach(batch -> run(put.formatted(batch)));
    assertThat(CountedFileSystem.callsOf(() -> run(put.formatted(9))))
        .contains("8 create data", "8 open data");
  }
}
