package io.dovetail;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.table.Settings;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The join functions, through SQL. */
class JoinFunctionsTest {
  @TestFactory
  Stream<DynamicTest> specification() {
    return CaseFile.tests("cases/joins.sql", TestSpark::session);
  }

  @TestFactory
  Stream<DynamicTest> formsAndPlaces() {
    return CaseFile.tests("cases/join-forms.sql", TestSpark::session);
  }

  @TestFactory
  Stream<DynamicTest> onColumnTables() {
    return CaseFile.tests("cases/colocated-joins.sql", TestSpark::session);
  }

  @Test
  void takesParameters() {
    SparkSession spark = withViews();
    Map<String, Object> named =
        Map.of("t", "a", "keys", new String[] {"id"}, "min", -1, "key", "id");
    assertThat(
            TestSpark.rows(
                spark.sql("ej(IDENTIFIER(:t), b, :keys, IDENTIFIER(:key), id > 0-:min)", named)))
        .containsExactly("2 | 20 | 200");
    assertThat(
            TestSpark.rows(
                spark.sql(
                    "SELECT '😀', ?, ?, b_x FROM ej(a, b, ?,, x > ?, x < ?) WHERE id <> ?",
                    new Object[] {"it's `", "${x}", "id", 10, 900, 7})))
        .containsExactly("😀 | it's ` | ${x} | 200");
    assertThatThrownBy(() -> spark.sql("ej(a, b, `id,, x > :y)", named))
        .hasMessageContaining("UNBOUND_SQL_PARAMETER");
  }

  @Test
  void readsPaths(@TempDir Path directory) {
    SparkSession spark = withViews();
    spark.table("b").write().parquet(directory + "/p");
    String path = "parquet.`" + directory + "/p`";
    assertThat(TestSpark.rows(spark, "SELECT p_x FROM ej(a, " + path + " p, `id)"))
        .containsExactlyInAnyOrder("100", "200");
    assertThatThrownBy(() -> spark.sql("ej(a, " + path + ", `id)")).hasMessageContaining("alias");
  }

  @Test
  void leavesNoMarksInTheSchema() {
    Dataset<Row> result = withViews().sql("SELECT b.x, b.id AS k, b.* FROM ej(a, b, `id)");
    assertThat(result.schema().fields()).allMatch(field -> field.metadata().isEmpty());
  }

  @Test
  void namesPlainJoinsOnlyInSql() {
    SparkSession spark = withViews();
    spark.conf().set(Settings.JOIN_NAMING, "dolphindb");
    Dataset<Row> a = spark.table("a");
    Dataset<Row> b = spark.table("b");
    assertThat(a.join(b, a.col("id").equalTo(b.col("id"))).columns())
        .containsExactly("id", "x", "id", "x");
  }

  @Test
  void pointsAtTheCall() {
    assertThatThrownBy(() -> withViews().sql("SELECT *\nFROM  ej(a, b, `nope)"))
        .hasMessageContainingAll("`nope`", "`a`", "line 2 pos 6");
  }

  @Test
  void explainsAsSparksJoin() {
    assertThat(TestSpark.rows(withViews(), "EXPLAIN EXTENDED sej(a, b, `id)").get(0))
        .contains("JoinFunction", "Join Inner", "Sort [id");
  }

  private static SparkSession withViews() {
    SparkSession spark = TestSpark.session();
    spark.sql("CREATE TEMP VIEW a AS VALUES (1, 10), (2, 20) AS v(id, x)");
    spark.sql("CREATE TEMP VIEW b AS VALUES (1, 100), (2, 200) AS v(id, x)");
    return spark;
  }
}
