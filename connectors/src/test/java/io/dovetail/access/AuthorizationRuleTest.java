package io.dovetail.access;

import static io.dovetail.compat.Scala.seq;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dovetail.CaseFile;
import io.dovetail.DovetailExtensions;
import io.dovetail.TableChecker;
import io.dovetail.TestSpark;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.runtime.BuildInfo;
import io.dovetail.runtime.OtherExtensions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Function1;
import scala.runtime.BoxedUnit;

/** Another extension's rule, which knows only Spark's and Delta's nodes, can deny any access. */
class AuthorizationRuleTest {
  private static final Consumer<SparkSessionExtensions> DOVETAIL = new DovetailExtensions()::apply;
  private static final Map<String, String> WRITES =
      Map.of(
          "INSERT INTO t VALUES (9, 9)", "AppendData",
          "INSERT OVERWRITE t VALUES (9, 9)", "OverwriteByExpression",
          "PUT INTO t VALUES (9, 9)", "MergeIntoCommand",
          "MERGE INTO t USING (FROM range(9)) r ON k = id WHEN MATCHED THEN DELETE",
              "MergeIntoCommand",
          "UPDATE t SET v = 9 WHERE k = 1", "UpdateCommand",
          "UPDATE x SET v = id FROM t x, range(9) WHERE k = id", "UpdateCommand",
          "DELETE FROM t WHERE k IN (FROM range(9))", "DeleteCommand",
          "OPTIMIZE t FULL", "OptimizeTableCommand",
          "CREATE TABLE u USING column AS SELECT 1 AS k", "CreateTableAsSelect",
          "REPLACE TABLE t USING column AS SELECT 1 AS k", "ReplaceTableAsSelect");
  private static final List<String> READS =
      List.of(
          "TABLE t",
          "SELECT (SELECT max(v) FROM t)",
          "SELECT * FROM ej(t a, t b, 'k')",
          "SELECT * FROM dovetail_health('t')",
          "PUT INTO other TABLE t",
          "CREATE TABLE u USING column AS TABLE t",
          "UPDATE other SET v = t.v FROM t WHERE t.k = other.k",
          "UPDATE t SET v = 0 WHERE k = 1",
          "MERGE INTO other o USING t ON o.k = t.k WHEN MATCHED THEN DELETE");

  private final SparkSession owner = TestSpark.session();
  private Predicate<LogicalPlan> denied = node -> false;

  @BeforeEach
  void createTables() {
    owner.sql("CREATE TABLE t USING column OPTIONS (key_columns 'k') AS SELECT 1 AS k, 1 AS v");
    owner.sql("CREATE TABLE other USING column OPTIONS (key_columns 'k') AS TABLE t");
  }

  private LogicalPlan authorize(LogicalPlan plan) {
    if (Plans.findAll(plan, LogicalPlan.class).stream().anyMatch(denied)) {
      throw new SecurityException("Permission denied");
    }
    return plan;
  }

  private SparkSession openSession(Consumer<SparkSessionExtensions> other, String first) {
    SparkSession session =
        first.equals("dovetail")
            ? TestSpark.sessionWith(DOVETAIL, other)
            : TestSpark.sessionWith(other, DOVETAIL);
    session.sql("USE " + owner.catalog().currentDatabase());
    return session;
  }

  private void injectRule(SparkSessionExtensions extensions, String phase) {
    Rule<LogicalPlan> rule =
        new Rule<>() {
          @Override
          public LogicalPlan apply(LogicalPlan plan) {
            return authorize(plan);
          }
        };
    switch (phase) {
      case "optimizer" -> extensions.injectOptimizerRule(session -> rule);
      case "preCbo" -> extensions.injectPreCBORule(session -> rule);
      default ->
          extensions.injectCheckRule(session ->
              plan -> {
                authorize(plan);
                return BoxedUnit.UNIT;
              });
    }
  }

  @ParameterizedTest
  @CsvSource({
    "optimizer, dovetail",
    "optimizer, other",
    "preCbo, dovetail",
    "check, dovetail",
    "check, other"
  })
  void deniesEveryReadAndWrite(String phase, String first) {
    SparkSession session = openSession(extensions -> injectRule(extensions, phase), first);
    WRITES.forEach((statement, nodeName) -> {
      denied = node -> node.nodeName().equals(nodeName);
      assertThatThrownBy(() -> session.sql(statement), statement)
          .hasMessageContaining("Permission denied");
    });
    denied =
        node ->
            node instanceof LogicalRelation relation
                && relation.catalogTable().exists(table -> table.identifier().table().equals("t"));
    for (String statement : READS) {
      assertThatThrownBy(() -> session.sql(statement).collect(), statement)
          .hasMessageContaining("Permission denied");
    }
    assertThat(new TableChecker(owner, "t").snapshot().version()).isZero();
    assertThat(new TableChecker(owner, "other").snapshot().version()).isZero();
    denied = node -> false;
    assertThat(TestSpark.rows(session, "EXPLAIN TABLE t").get(0)).contains("ColumnScan");
  }

  /** Planning the standard statements must not fail where our own would run. */
  @Tag("slow")
  @TestFactory
  Stream<DynamicTest> runsTheCaseFilesBesideARuleThatAllowsAll() {
    return Stream.of("cases/mutations.sql", "cases/row-assignments.sql")
        .flatMap(file ->
            CaseFile.tests(
                file,
                () -> {
                  SparkSession session = TestSpark.session();
                  session
                      .experimental()
                      .extraOptimizations_$eq(
                          seq(
                              List.of(
                                  new Rule<LogicalPlan>() {
                                    @Override
                                    public LogicalPlan apply(LogicalPlan plan) {
                                      return plan;
                                    }
                                  })));
                  return session;
                }));
  }

  @ParameterizedTest
  @ValueSource(strings = {"dovetail", "iceberg"})
  @SuppressWarnings("unchecked")
  void enforcesKeysBesideIceberg(String first) throws ReflectiveOperationException {
    assumeTrue(BuildInfo.SPARK_MINOR.equals("4.1"), "Iceberg has a runtime only for Spark 4.1");
    var iceberg =
        (Function1<SparkSessionExtensions, ?>)
            Class.forName("org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
                .getConstructor()
                .newInstance();
    assertKeysAreEnforced(openSession(iceberg::apply, first));
  }

  @Test
  void enforcesKeysWhenALaterExtensionWrapsTheParser() {
    assertKeysAreEnforced(
        openSession(
            extensions ->
                extensions.injectParser((session, inner) ->
                    Scala.proxy(
                        ParserInterface.class,
                        (proxy, method, arguments) -> method.invoke(inner, arguments))),
            "dovetail"));
  }

  private static void assertKeysAreEnforced(SparkSession session) {
    for (String statement :
        List.of("INSERT INTO t VALUES (1, 2)", "INSERT INTO t REPLACE WHERE v = 2 VALUES (1, 2)")) {
      assertThatThrownBy(() -> session.sql(statement), statement)
          .hasMessageContaining("duplicate key");
    }
    assertThat(TestSpark.rows(session.sql("PUT INTO t VALUES (?, 2)", new Object[] {1})))
        .containsExactly("1 | 1 | 0");
  }

  @Test
  void plansNothingTwiceWithoutAnotherExtension() {
    List<SparkSession> planned = new ArrayList<>();
    SparkSession extended = openSession(extensions -> injectRule(extensions, "check"), "other");
    for (SparkSession session : List.of(owner, extended)) {
      OtherExtensions.checkPlan(
          session,
          () -> {
            planned.add(session);
            return Plans.relation(session, "t");
          });
    }
    assertThat(planned).containsExactly(extended);
  }
}
