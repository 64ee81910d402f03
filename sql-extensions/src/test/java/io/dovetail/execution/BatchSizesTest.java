package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.SqlTest;
import io.dovetail.TestSpark;
import io.dovetail.table.Settings;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A scan's batches are bounded in bytes, wherever a file's large values are. */
class BatchSizesTest extends SqlTest {
  private static final String ROWS =
      "SELECT id AS k, CASE WHEN id BETWEEN 5000 AND 5059 THEN repeat(string(id % 3), 300000) WHEN id % 7 > 0 THEN string(id) END AS v, array(id) AS a, id % 2 = 0 AS b FROM range(0, 20000, 1, 1)";

  @ParameterizedTest
  @ValueSource(strings = {"column", "delta"})
  void endsABatchAtItsByteLimit(String writer) {
    spark.conf().set(Settings.AUTO_COMPACTION, false);
    run(
        "CREATE TABLE t USING %s TBLPROPERTIES ('dovetail.key_columns' = 'k', 'dovetail.buckets' = '1') AS %s"
            .formatted(writer, ROWS),
        "DELETE FROM t WHERE k % 10 = 3");
    SparkPlan scan = spark.table("t").queryExecution().executedPlan().collectLeaves().head();
    assertThat(scan.executeColumnar().toJavaRDD().map(BatchSizesTest::sumValueBytes).collect())
        .allMatch(bytes -> bytes < 3 << 20)
        .anyMatch(bytes -> bytes > 1 << 20);
    String digest = "SELECT count(*), bit_xor(xxhash64(*)) FROM ";
    assertRows(digest + "t")
        .isEqualTo(TestSpark.rows(spark, digest + "(" + ROWS + ") WHERE k % 10 <> 3"));
  }

  private static int sumValueBytes(ColumnarBatch batch) {
    ColumnVector values = batch.column(1);
    return IntStream.range(0, batch.numRows())
        .filter(row -> !values.isNullAt(row))
        .map(row -> values.getUTF8String(row).numBytes())
        .sum();
  }
}
