package io.dovetail.parser;

import static io.dovetail.compat.Scala.seq;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.plan.JoinNaming;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.PositionalParameterContext;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.execution.SparkSqlParser;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mangled, huge and deeply nested statements. */
class HostileInputTest {
  private static final DovetailParser PARSER = new DovetailParser(new SparkSqlParser());
  private static final int TEN_MEGABYTES = 10_000_000;

  private static final List<String> SEEDS =
      List.of(
          "SELECT * FROM ej ( a AS x , ( SELECT 1 ) y , `k `j , [ 'k' , `j ] , x.v > 1 , y.v == ? ) z",
          "sej ( lj ( a , b , `k , , , v ) , cj ( c , d ) e , array ( 'k' ) )",
          "WITH w AS ( fj ( a , b , k ) ) PUT INTO TABLE d . t ( a , b ) VALUES ( 1 , ? ) , ( 2 , 'x' )",
          "EXPLAIN UPDATE t a SET a . x = trim ( 'a' FROM b ) , y = DEFAULT FROM t JOIN ej ( s , u , `k ) ON c WHERE d",
          "DELETE FROM IDENTIFIER ( ? ) AS a USING s , u WHERE a IS DISTINCT FROM b",
          "DELETE t FROM ej ( t , s , `k ) WHERE x",
          "DELETE FROM t SELECT k FROM s",
          "MERGE INTO t USING ej ( a , b , `k ) s ON c WHEN MATCHED THEN DELETE",
          "CREATE OR REPLACE TABLE t ( a CLOB PRIMARY KEY , b DOUBLE PRECISION , c MAP < DECIMAL , BLOB > ) USING column OPTIONS ( ) AS SELECT 1",
          "BEGIN IF a THEN PUT INTO t TABLE s ; ELSE TRUNCATE TABLE IF EXISTS t ; END IF ; END");

  @Test
  void anyInputGivesAPlanOrAParseError() {
    List<String> words =
        new ArrayList<>(
            List.of(
                "`", "``", "'", "\"", "/*", "/*+", "--", "\n", "\0", "😀", "编", ":p", "aj", ">>"));
    SEEDS.forEach(seed -> words.addAll(List.of(seed.split(" "))));
    Random random = new Random(20_270_102);
    int plans = 0;
    int rounds = Integer.getInteger("fuzz.rounds", 4000);
    for (int round = 0; round < rounds; round++) {
      String sql = mangle(SEEDS.get(round % SEEDS.size()), words, random);
      List<Expression> values =
          random.nextBoolean() ? List.of() : List.of(Literal.create("t", DataTypes.StringType));
      try {
        assertThat(PARSER.parsePlanWithParameters(sql, new PositionalParameterContext(seq(values))))
            .isNotNull();
        plans++;
      } catch (ParseException e) {
        assertThat(e.getMessage()).as(sql).isNotBlank();
      } catch (Exception | StackOverflowError e) {
        // Spark has other errors for parameters in a text that has lost all of our syntax.
        assertThat(SplicedText.of(sql)).as("%s%n%s", sql, e).isEmpty();
      }
    }
    assertThat(plans).isBetween(rounds / 20, rounds / 2);
  }

  private static String mangle(String seed, List<String> words, Random random) {
    List<String> parts = new ArrayList<>(List.of(seed.split(" ")));
    for (int edits = 1 + random.nextInt(3); edits > 0 && !parts.isEmpty(); edits--) {
      int at = random.nextInt(parts.size());
      String word = words.get(random.nextInt(words.size()));
      switch (random.nextInt(5)) {
        case 0 -> parts.remove(at);
        case 1 -> parts.add(at, word);
        case 2 -> parts.set(at, word);
        case 3 -> parts.set(at, parts.get(at) + word);
        default -> parts.subList(at + 1, parts.size()).clear();
      }
    }
    return String.join(" ", parts);
  }

  @Test
  void nestsUpToTheLimit() throws ParseException {
    assertThat(PARSER.parsePlan(nestedCalls(Splicer.MAX_NESTING))).isNotNull();
    for (String sql :
        List.of(
            nestedCalls(Splicer.MAX_NESTING + 1),
            "ej(".repeat(100_000),
            "ej(a, b, " + "[".repeat(100_000),
            "PUT INTO t VALUES " + "(".repeat(100_000))) {
      assertThatThrownBy(() -> PARSER.parsePlan(sql))
          .isInstanceOf(ParseException.class)
          .hasMessageContaining("nested more than " + Splicer.MAX_NESTING);
    }
  }

  @Test
  void anExpressionTooDeepForTheStackIsAParseError() {
    assertThatThrownBy(() -> PARSER.parsePlan("PUT INTO t SELECT 1" + " + 1".repeat(50_000)))
        .isInstanceOf(ParseException.class)
        .hasMessageContaining("too complex");
  }

  /** A step that is quadratic in any of these would run for hours. */
  @ParameterizedTest
  @Timeout(120)
  @CsvSource(
      delimiter = '#',
      value = {
        "SELECT * FROM t # , ej(table_one, table_two, `first_key`second_key) # ''",
        "BEGIN # DELETE some_table FROM another_table WHERE some_column; # END",
        "CREATE TABLE t ( # a_long_column_name ARRAY<DECIMAL>, # z INT) USING column"
      })
  void splicesTenMegabytes(String head, String repeated, String tail) {
    int count = TEN_MEGABYTES / repeated.length();
    String sql = head + " " + (repeated + " ").repeat(count) + tail;
    assertThat(Splicer.splice(sql, JoinNaming.SPARK).orElseThrow().size()).isGreaterThan(count);
  }

  @Test
  @Timeout(300)
  void parsesAHundredThousandRowsInOneGigabyte() throws IOException, InterruptedException {
    String java = ProcessHandle.current().info().command().orElseThrow();
    Process child =
        new ProcessBuilder(
                java,
                "-Xmx1g",
                "-cp",
                System.getProperty("java.class.path"),
                HugePut.class.getName())
            .redirectErrorStream(true)
            .start();
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    assertThat(child.waitFor()).as(output).isZero();
    assertThat(output).contains("rows: 100000");
  }

  /** Parses a PUT of ten megabytes. */
  static final class HugePut {
    public static void main(String[] args) throws ParseException {
      String row = "(%d, %<d, 3, -40, 12.5, '" + "n".repeat(55) + "', 20270102, NULL)";
      String sql =
          IntStream.range(0, 100_000)
              .mapToObj(row::formatted)
              .collect(Collectors.joining(",\n", "PUT INTO t VALUES ", ""));
      InsertIntoStatement put =
          (InsertIntoStatement) new DovetailParser(new SparkSqlParser()).parsePlan(sql);
      System.out.println("rows: " + ((LocalRelation) put.query()).data().size());
    }
  }

  private static String nestedCalls(int depth) {
    return "ej(".repeat(depth) + "a" + ", b, `k)".repeat(depth);
  }
}
