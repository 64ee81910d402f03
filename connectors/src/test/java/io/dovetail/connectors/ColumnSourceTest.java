package io.dovetail.connectors;

import static io.dovetail.TestSpark.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.TestSpark;
import java.nio.file.Path;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ColumnSourceTest {
  private final SparkSession spark = TestSpark.session();

  @Test
  void savesATableByName() throws Exception {
    writer("(1, 'a'), (2, 'b')").option("KEY_COLUMNS", "id").option("buckets", 2).saveAsTable("t");
    assertThat(rows(spark, "SHOW TBLPROPERTIES t"))
        .contains("dovetail.key_columns | id", "dovetail.buckets | 2");

    values("(3, 'c')").select("x", "id").write().format("column").mode("append").saveAsTable("t");
    writer("(4, 'd')").insertInto("t");
    values("(5, 'e')").write().insertInto("t");
    values("(6, 'f')").writeTo("t").append();
    writer("(7, 'g')").mode("ignore").saveAsTable("t");
    assertDuplicate(() -> writer("(1, 'z')").mode("append").saveAsTable("t"));
    assertDuplicate(() -> values("(1, 'z')").write().insertInto("t"));
    assertDuplicate(() -> values("(1, 'z')").writeTo("t").append());
    assertThatThrownBy(() -> writer("(8, 'h')").saveAsTable("t")).hasMessageContaining("exists");
    assertThat(rows(spark, "TABLE t"))
        .containsExactlyInAnyOrder("1 | a", "2 | b", "3 | c", "4 | d", "5 | e", "6 | f");

    writer("(9, 'i')").option("key_columns", "x").mode("overwrite").saveAsTable("t");
    assertThat(rows(spark, "SHOW TBLPROPERTIES t")).contains("dovetail.key_columns | x");
    assertThat(rows(spark.read().format("column").table("t"))).containsExactly("9 | i");
  }

  @Test
  void createsThroughWriteTo() throws Exception {
    values("(1, 'a')").writeTo("t").using("column").option("key_columns", "id").create();
    assertThat(rows(spark, "PUT INTO t VALUES (1, 'b')")).containsExactly("1 | 1 | 0");
  }

  @Test
  void savesAndLoadsAPath(@TempDir Path directory) {
    String path = directory.resolve("a `b` 100%").toString();
    writer("(1, 'a')").option("key_columns", "id").mode("append").save(path);
    writer("(2, 'b')").option("key_columns", "id").mode("append").save(path);
    writer("(3, 'c')").mode("ignore").save(path);
    assertThatThrownBy(() -> writer("(4, 'd')").save(path)).hasMessageContaining("exists");
    assertThat(rows(spark.read().format("column").load(path)))
        .containsExactlyInAnyOrder("1 | a", "2 | b");
    assertThat(rows(spark.read().format("column").option("versionAsOf", 0).load(path)))
        .containsExactly("1 | a");

    writer("(5, 'e')").mode("overwrite").save(path);
    assertDuplicate(() -> writer("(5, 'z')").mode("append").save(path));
    writer("(6, 'f'), (6, 'g')").option("key_columns", "x").mode("overwrite").save(path);
    assertThat(rows(TestSpark.stockDelta(spark).read().format("delta").load(path)))
        .containsExactlyInAnyOrder("6 | f", "6 | g");
  }

  @Test
  void replacesATableAtALocationOnlyWhenAskedTo(@TempDir Path directory) {
    String path = directory.toString();
    writer("(1, 'a')").save(path);
    assertThatThrownBy(() -> writer("(2, 'b')").option("path", path).saveAsTable("t"))
        .hasMessageContaining("another table is there");
    assertThat(spark.catalog().tableExists("t")).isFalse();

    writer("(3, 'c')").option("path", path).mode("overwrite").saveAsTable("t");
    assertThat(rows(spark, "TABLE t")).containsExactly("3 | c");
    spark.sql(
        "CREATE OR REPLACE TABLE delta.`" + path + "` USING column AS VALUES (4, 'd') AS v(id, x)");
    assertThat(rows(spark, "TABLE t")).containsExactly("4 | d");
    spark.sql("DROP TABLE t");
    writer("(5, 'e')")
        .option("path", path)
        .option("key_columns", "id")
        .mode("overwrite")
        .saveAsTable("t");
    assertThat(rows(spark, "PUT INTO t VALUES (5, 'f')")).containsExactly("1 | 1 | 0");
  }

  @Test
  void refusesBadDefinitionsAndCreatesNothing(@TempDir Path directory) {
    assertThatThrownBy(() -> writer("(1, 'a')").option("key_colums", "id").saveAsTable("t"))
        .hasMessageContaining("key_colums");
    assertDuplicate(
        () -> writer("(1, 'a'), (1, 'b')").option("key_columns", "id").saveAsTable("t"));
    assertThatThrownBy(() -> writer("(1, 'a')").partitionBy("x").save(directory.toString()))
        .hasMessageContaining("partitionBy");
    assertThat(spark.catalog().tableExists("t")).isFalse();
    assertThat(directory).isEmptyDirectory();
  }

  private static void assertDuplicate(org.assertj.core.api.ThrowableAssert.ThrowingCallable write) {
    assertThatThrownBy(write).hasMessageContaining("duplicate key");
  }

  private DataFrameWriter<Row> writer(String rows) {
    return values(rows).write().format("column");
  }

  private Dataset<Row> values(String rows) {
    return spark.sql("VALUES " + rows + " AS v(id, x)");
  }
}
