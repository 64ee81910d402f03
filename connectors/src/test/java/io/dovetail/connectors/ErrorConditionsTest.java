package io.dovetail.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.dovetail.TestSpark;
import io.dovetail.table.DataErrors;
import io.dovetail.table.DovetailException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.SparkThrowable;
import org.apache.spark.SparkThrowableHelper;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.classic.SparkSession;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Each error condition, in Java. {@code PySparkIT} runs the same cases in Python. */
class ErrorConditionsTest {
  private static final String RUNTIME_SQL_STATE = "22000";
  private static final Pattern SQL_STATE = Pattern.compile("SQLSTATE (\\d{5})");
  private static final Pattern CONDITION = Pattern.compile("`([A-Z_]+)`");

  private final JsonNode errorCases = readJson("/error-cases.json");
  private final Map<String, String> sqlStates = new TreeMap<>();

  ErrorConditionsTest() throws IOException {
    readJson("/io/dovetail/table/error-conditions.json")
        .properties()
        .forEach(entry -> sqlStates.put(entry.getKey(), entry.getValue().get("sqlState").asText()));
  }

  @Test
  void coversEveryCondition() {
    assertThat(errorCases.findValuesAsText("condition")).hasSameElementsAs(sqlStates.keySet());
  }

  @Test
  void documentsEveryConditionUnderItsSqlState() throws IOException {
    Path root = Files.exists(Path.of("docs")) ? Path.of(".") : Path.of("..");
    Map<String, String> documented = new TreeMap<>();
    for (String section : Files.readString(root.resolve("docs/errors.md")).split("\n## ")) {
      SQL_STATE
          .matcher(section)
          .results()
          .forEach(sqlState ->
              findConditions(section)
                  .forEach(name -> documented.put("DOVETAIL_" + name, sqlState.group(1))));
    }
    assertThat(documented).isEqualTo(sqlStates);
  }

  /** The names in the column of a table that precedes the last. */
  private static Stream<String> findConditions(String section) {
    return section
        .lines()
        .filter(line -> line.startsWith("|"))
        .map(line -> line.split("\\|"))
        .flatMap(cells -> CONDITION.matcher(cells[cells.length - 2]).results())
        .map(match -> match.group(1));
  }

  /** Fails if Spark moves the field that the registration replaces. */
  @Test
  void registersConditionsBesideSparks() {
    DovetailException error = DataErrors.duplicateKey("t", "${x} $${message} <message> \\1");

    assertThat(SparkThrowableHelper.getMessage(error.getCondition(), error.getMessageParameters()))
        .isEqualTo(error.getMessage())
        .contains("duplicate key ${x} $${message} <message> \\1.");
    assertThat(sqlStates.keySet()).allMatch(SparkThrowableHelper::isValidErrorClass);
    assertThat(SparkThrowableHelper.getSqlState("DIVIDE_BY_ZERO")).isEqualTo("22012");
  }

  @TestFactory
  Stream<DynamicTest> raisesEachCondition(@TempDir Path directory) {
    SparkSession spark = TestSpark.session();
    errorCases.get("setup").forEach(statement -> runStatement(spark, statement, directory));
    return errorCases
        .get("cases")
        .valueStream()
        .map(errorCase ->
            DynamicTest.dynamicTest(
                errorCase.get("condition").asText(), () -> checkCase(spark, errorCase, directory)));
  }

  private void checkCase(SparkSession spark, JsonNode errorCase, Path directory) {
    JsonNode settings = errorCase.path("settings");
    settings.properties().forEach(e -> spark.conf().set(e.getKey(), e.getValue().asText()));
    Throwable failure =
        catchThrowable(() -> runStatement(spark, errorCase.get("statement"), directory));
    settings.fieldNames().forEachRemaining(spark.conf()::unset);

    String condition = errorCase.get("condition").asText();
    String message = errorCase.get("message").asText();
    String sqlState = sqlStates.get(condition);
    assertThat(failure)
        .isInstanceOf(
            sqlState.equals(RUNTIME_SQL_STATE)
                ? SparkRuntimeException.class
                : AnalysisException.class)
        .hasMessageStartingWith("[" + condition + "] ")
        .hasMessageContaining(message);
    SparkThrowable error = (SparkThrowable) failure;
    assertThat(error.getCondition()).isEqualTo(condition);
    assertThat(error.getSqlState()).isEqualTo(sqlState);
    assertThat(error.getMessageParameters().get("message")).contains(message);
  }

  private static void runStatement(SparkSession spark, JsonNode statement, Path directory) {
    spark.sql(statement.asText().replace("{directory}", directory.toString())).collect();
  }

  private static JsonNode readJson(String resource) throws IOException {
    try (InputStream stream = ErrorConditionsTest.class.getResourceAsStream(resource)) {
      return new ObjectMapper().readTree(stream);
    }
  }
}
