package io.dovetail.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The error cases and the SQL case files, through PySpark, in the profile {@code distribution}. */
class PySparkIT {
  private static final Path SCRIPTS = Packaged.ROOT.resolve("integration-tests/src/test/resources");
  private static final Path CASE_DIRECTORY =
      Packaged.ROOT.resolve("sql-extensions/src/test/resources/cases");
  private static final Path ERROR_CASES =
      Packaged.ROOT.resolve("connectors/src/test/resources/error-cases.json");
  private static final Path ERROR_CONDITIONS =
      Packaged.ROOT.resolve("src/main/resources/io/dovetail/table/error-conditions.json");

  /** The default heap and code cache are small for hundreds of statements. */
  private static final String LONG_RUNNING_JVM =
      Packaged.QUICK_JVM + " -Xms2g -XX:ReservedCodeCacheSize=256m";

  @TempDir Path directory;
  private Distribution distribution;
  private Path jar;

  @BeforeEach
  void copyJar() throws IOException {
    distribution = new Distribution(directory);
    jar = Files.copy(Packaged.JAR, directory.resolve("dovetail.jar"));
  }

  @Test
  void reportsEachErrorInClassicPySpark() throws Exception {
    checkErrors(
        distribution.createLauncherWithJars("spark-submit", jar, packageErrorSource()), "classic");
  }

  @Test
  void reportsEachErrorThroughConnect() throws Exception {
    try (var server = distribution.startConnectServer(jar, packageErrorSource())) {
      checkErrors(
          distribution.createProgram("python").environment("SPARK_REMOTE", server.getUrl()),
          "connect");
    }
  }

  @Test
  void passesTheCaseFilesInClassicPySpark() throws Exception {
    List<Path> caseFiles;
    try (Stream<Path> files = Files.list(CASE_DIRECTORY)) {
      caseFiles = files.filter(file -> file.toString().endsWith(".sql")).sorted().toList();
    }
    List<String> expected = new ArrayList<>();
    for (Path file : caseFiles) {
      Files.readAllLines(file).stream()
          .filter(line -> line.startsWith("-- case:"))
          .map(line -> line.substring("-- case:".length()).strip())
          .forEach(name -> expected.add("PASSED " + file.getFileName() + ": " + name));
    }

    String output =
        distribution
            .createLauncherWithJars("spark-submit", jar)
            // Otherwise each case's session compiles all generated code again.
            .arguments("--conf", "spark.sql.artifact.isolation.enabled=false")
            // Each job and each sort clears one of these buffers, which are far larger by default.
            .arguments("--conf", "spark.broadcast.blockSize=128k")
            .arguments("--conf", "spark.buffer.pageSize=2m")
            .arguments("--conf", "spark.sql.ui.explainMode=simple")
            .arguments("--conf", "spark.log.level=WARN")
            .arguments("--driver-memory", "2g", "--driver-java-options", LONG_RUNNING_JVM)
            .arguments(SCRIPTS.resolve("run_case_files.py"))
            .arguments(caseFiles.toArray())
            .run()
            .success();

    assertThat(filterResults(output)).isNotEmpty().containsExactlyElementsOf(expected);
  }

  private static void checkErrors(Program python, String client) throws Exception {
    List<String> expected = new ArrayList<>();
    new ObjectMapper()
        .readTree(ERROR_CONDITIONS.toFile())
        .fieldNames()
        .forEachRemaining(condition -> expected.add("PASSED " + condition));

    String output =
        python
            .arguments(SCRIPTS.resolve("check_errors.py"), ERROR_CASES, ERROR_CONDITIONS)
            .run()
            .success();

    assertThat(output).contains("CLIENT " + client);
    assertThat(filterResults(output)).isNotEmpty().hasSameElementsAs(expected);
  }

  private static List<String> filterResults(String output) {
    return output.lines().filter(line -> line.matches("(PASSED|FAILED) .*")).toList();
  }

  /** A jar with the data source that some of the error cases name. */
  private Path packageErrorSource() {
    Path errorSource = directory.resolve("error-source.jar");
    Distribution.runJdkTool(
        "jar",
        "-cf",
        errorSource.toString(),
        "-C",
        Packaged.ROOT.resolve("connectors/target/test-classes-" + Packaged.SPARK_MINOR).toString(),
        "io/dovetail/connectors/ErrorSource.class");
    return errorSource;
  }
}
