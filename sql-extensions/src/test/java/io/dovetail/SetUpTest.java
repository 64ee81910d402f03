package io.dovetail;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delta.sql.DeltaSparkSessionExtension;
import io.dovetail.compat.Scala;
import io.dovetail.parser.DovetailParser;
import io.dovetail.runtime.BuildInfo;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.classic.SparkSession;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.collection.immutable.Seq;

/** The extension alone, and before and after Delta's. */
class SetUpTest {
  private static final Consumer<SparkSessionExtensions> DOVETAIL = new DovetailExtensions()::apply;
  private static final Consumer<SparkSessionExtensions> DELTA =
      new DeltaSparkSessionExtension()::apply;

  static Stream<Named<SparkSession>> sessions() {
    return Stream.of(
        Named.of("alone", TestSpark.sessionWith(DOVETAIL)),
        Named.of("before Delta", TestSpark.sessionWith(DOVETAIL, DELTA)),
        Named.of("after Delta", TestSpark.sessionWith(DELTA, DOVETAIL)));
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("sessions")
  void installsEachOfDeltasRulesOnceAndInOneOrder(SparkSession session) {
    assertThat(session.sessionState().sqlParser()).isInstanceOf(DovetailParser.class);
    assertThat(rules(session))
        .containsExactlyElementsOf(rules(TestSpark.sessionWith(DOVETAIL)))
        .containsOnlyOnceElementsOf(
            rules(TestSpark.sessionWith(DELTA)).stream()
                .filter(name -> name.contains(".delta."))
                .toList());
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("sessions")
  void bindsParametersInPlainSql(SparkSession session) {
    assertThat(
            TestSpark.rows(
                session.sql("SELECT ?, ?, ?, ?, ?, ?", new Object[] {1, 2, 3, 4, "it's", "${x}"})))
        .containsExactly("1 | 2 | 3 | 4 | it's | ${x}");
    assertThat(
            TestSpark.rows(
                session.sql(
                    "SELECT IDENTIFIER(:c) FROM range(:n)",
                    Map.<String, Object>of("c", "id", "n", 1))))
        .containsExactly("0");
    assertThatThrownBy(
            () -> session.sql("DESCRIBE HISTORY ghost", Map.<String, Object>of("unused", 1)))
        .hasMessageContaining("TABLE_OR_VIEW_NOT_FOUND");
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("sessions")
  void bindsParametersInOurStatements(SparkSession session) {
    String table = TestSpark.session().catalog().currentDatabase() + ".t";
    session.sql(
        "CREATE TABLE IDENTIFIER(:t) (id INT, v CLOB) USING column OPTIONS (key_columns :k) AS SELECT :id, 'a'",
        Map.<String, Object>of("t", table, "k", "id", "id", 1));
    session.sql(
        "PUT INTO IDENTIFIER(?) VALUES (?, ?), (?, ?)", new Object[] {table, 2, "b\\'", 3, "c"});
    session.sql(
        "UPDATE IDENTIFIER(?) t SET v = ? FROM range(?) r WHERE r.id = t.id",
        new Object[] {table, "new", 2});
    session.sql(
        "DELETE FROM IDENTIFIER(:t) SELECT :id AS id", Map.<String, Object>of("t", table, "id", 3));
    assertThat(TestSpark.rows(session, "TABLE " + table))
        .containsExactlyInAnyOrder("1 | new", "2 | b\\'");
  }

  @Test
  void refusesAnotherSparkVersion() {
    assertThatThrownBy(() -> Requirements.check("4.10.0", getClass().getClassLoader()))
        .hasMessageContainingAll("built for Spark " + BuildInfo.SPARK_MINOR, "4.10.0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"4.3.1", "4.6.0", "4.40.0"})
  void refusesAnotherDeltaVersion(String version, @TempDir Path directory) throws IOException {
    // Java cannot declare a class named "package", so a stub is compiled and renamed.
    Path source =
        Files.writeString(
            directory.resolve("Version.java"),
            "package io.delta; public class Version { public static String VERSION() { return \"%s\"; } }"
                .formatted(version));
    ToolProvider compiler = ToolProvider.findFirst("javac").orElseThrow();
    assertThat(compiler.run(System.out, System.err, "-proc:none", source.toString())).isZero();
    String bytecode = Files.readString(directory.resolve("Version.class"), ISO_8859_1);
    Files.writeString(
        Files.createDirectories(directory.resolve("io/delta")).resolve("package.class"),
        bytecode.replace("io/delta/Version", "io/delta/package"),
        ISO_8859_1);

    try (URLClassLoader loader = new URLClassLoader(new URL[] {directory.toUri().toURL()}, null)) {
      assertThatThrownBy(() -> Requirements.check(BuildInfo.SPARK_MINOR + ".0", loader))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll(
              "built for Delta Lake " + BuildInfo.DELTA_MINOR,
              "Delta Lake " + version + " is on the classpath");
    }
  }

  @Test
  void saysHowToAddDelta() throws IOException {
    try (URLClassLoader empty = new URLClassLoader(new URL[0], null)) {
      assertThatThrownBy(() -> Requirements.check(BuildInfo.SPARK_MINOR + ".0", empty))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining(
              "--packages io.delta:delta-spark_" + BuildInfo.SPARK_MINOR + "_2.13");
    }
  }

  private static List<String> rules(SparkSession session) {
    SparkSessionExtensions extensions = session.extensions();
    return Stream.<Seq<?>>of(
            extensions.buildHintResolutionRules(session),
            extensions.buildResolutionRules(session),
            extensions.buildPostHocResolutionRules(session),
            extensions.buildOptimizerRules(session),
            extensions.buildPreCBORules(session),
            extensions.buildPlannerStrategies(session))
        .flatMap(rules -> Scala.<Object>list(rules).stream())
        .map(rule -> rule.getClass().getName())
        .toList();
  }
}
