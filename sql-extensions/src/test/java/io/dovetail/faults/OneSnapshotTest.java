package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.faults.FaultyFileSystem.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** A query sees one version of a table, though a new commit shows at every look at the log. */
class OneSnapshotTest extends DirectoryTest {
  private static final int VERSIONS = 25;

  @Test
  void inSubqueriesViewsAndJoinFunctions() throws IOException {
    Path written = create("written", ", buckets '1'", "SELECT 1 AS k, 0 AS v");
    for (int version = 1; version <= VERSIONS; version++) {
      run("PUT INTO %s VALUES (1, %d)".formatted(name(written), version));
    }
    Path table = copy(written, "t");
    Path hidden = Files.move(table.resolve("_delta_log"), root.resolve("hidden"));
    Files.createDirectory(table.resolve("_delta_log"));
    AtomicInteger shown = new AtomicInteger();
    show(hidden, table, 0);
    String t = FaultyFileSystem.table(table);
    run("CREATE TEMP VIEW whole AS TABLE " + t);
    String query =
        """
        WITH c AS (SELECT v FROM %1$s WHERE k = 1)
        SELECT a.v, b.v, (SELECT max(v) FROM c), (SELECT min(v) FROM whole w WHERE w.k = a.k)
        FROM ej(%1$s a, whole b, `k) WHERE a.v IN (SELECT v FROM c)\
        """
            .formatted(t);
    FaultyFileSystem.during(
        table,
        (step, file) -> {
          if (step == Step.LIST && shown.get() < VERSIONS) {
            show(hidden, table, shown.incrementAndGet());
            // A listing that was made just now is not made again.
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
          }
        },
        () -> assertRows(query).singleElement().asString().matches("([1-9]\\d*)( \\| \\1){3}"));
    assertThat(shown).as("commits during the query").hasValueBetween(2, VERSIONS - 1);
  }

  private static void show(Path hidden, Path table, int version) throws IOException {
    for (String kind : List.of("crc", "json")) {
      String file = "%020d.%s".formatted(version, kind);
      Files.move(hidden.resolve(file), table.resolve("_delta_log").resolve(file));
    }
  }
}
