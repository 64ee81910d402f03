package io.dovetail.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** One warehouse, written in turn by the jar of each Spark version. All of them must be built. */
@EnabledIfSystemProperty(named = CrossVersionIT.VERSIONS, matches = ".+")
class CrossVersionIT {
  static final String VERSIONS = "dovetail.sparkVersions";

  @TempDir Path directory;

  @Test
  void readsAndWritesWhatEachOtherVersionWrote() throws Exception {
    List<String> versions = List.of(System.getProperty(VERSIONS).split(","));
    runScript(
        versions.getLast(),
        """
        CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '2', delta.checkpointInterval '2')
        AS SELECT id AS k, 0 AS n, array(string(id)) AS tags FROM range(1000);
        CREATE VIEW v AS SELECT * FROM ej(t a, t b, `k);
        """);
    int round = 0;
    for (String version : versions) {
      round++;
      String output =
          runScript(
              version,
              """
              UPDATE t SET n = n + 1 WHERE k < 500;
              PUT INTO t SELECT id, 0, NULL FROM range(990, %d);
              DELETE FROM t WHERE k = %d;
              SELECT count(*), sum(n), sum(b_n), (SELECT sum(foreign_files) FROM dovetail_health('t')) FROM v;
              """
                  .formatted(1000 + 10 * round, 600 + round));
      assertThat(output)
          .as("on Spark %s", version)
          .contains("|%d|%d|%<d|0|".formatted(1000 + 9 * round, 500 * round));
    }
  }

  private String runScript(String sparkMinor, String script) throws Exception {
    String classpath =
        Packaged.locateJar(sparkMinor) + File.pathSeparator + Packaged.readClasspath(sparkMinor);
    return Packaged.createJvm(directory, classpath, "io.dovetail.runner.ScriptRunner")
        .arguments("--warehouse", "warehouse")
        .input(script)
        .run()
        .success()
        .replace(" ", "");
  }
}
