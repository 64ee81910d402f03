package io.dovetail.parser;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.delta.sql.parser.DeltaSqlParser;
import io.dovetail.plan.JoinNaming;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.execution.SparkSqlParser;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The statements of Spark's own test suite, which the build copies here, must be left alone. */
class PlainSqlTest {
  private static final List<String> STATEMENTS = new ArrayList<>();

  @BeforeAll
  static void read() throws IOException {
    try (ZipFile jar = new ZipFile("target/spark-sql-tests.jar")) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().endsWith(".sql")) {
          String text = new String(jar.getInputStream(entry).readAllBytes(), UTF_8);
          STATEMENTS.addAll(List.of(text.split(";\\s*\n")));
        }
      }
    }
    assertThat(STATEMENTS).hasSizeGreaterThan(10_000);
  }

  /** The comment in front makes the splicer read each statement in full. */
  @Test
  void splicesNothingThatSparkAccepts() {
    ParserInterface spark = new SparkSqlParser();
    assertThat(STATEMENTS)
        .filteredOn(sql -> Splicer.splice("/* put */" + sql, JoinNaming.SPARK).isPresent())
        .allMatch(sql -> outcome(spark, sql).startsWith("error"));
  }

  @Test
  void handsOverTheVeryTextAndReturnsTheVeryPlan() throws ParseException {
    List<String> received = new ArrayList<>();
    LogicalPlan plan = new OneRowRelation();
    ParserInterface ours =
        new DovetailParser(
            new ForwardingParser(new SparkSqlParser()) {
              @Override
              public LogicalPlan parseQuery(String text) {
                received.add(text);
                return plan;
              }
            });
    List<String> queries = STATEMENTS.stream().filter(sql -> sql.contains("SELECT")).toList();
    for (String sql : queries) {
      assertThat(ours.parseQuery(sql)).isSameAs(plan);
    }
    assertThat(received).isEqualTo(queries);
  }

  @Test
  void givesTheSamePlansAndErrors() {
    ParserInterface ours = new DovetailParser(new SparkSqlParser());
    ParserInterface stock = new DeltaSqlParser(new SparkSqlParser());
    for (int i = 0; i < STATEMENTS.size(); i += 25) {
      String sql = STATEMENTS.get(i);
      assertThat(outcome(ours, sql)).as(sql).isEqualTo(outcome(stock, sql));
    }
  }

  private static String outcome(ParserInterface parser, String sql) {
    try {
      return DovetailParserTest.describe(parser.parsePlan(sql));
    } catch (Exception e) {
      return "error " + e.getMessage();
    }
  }
}
