package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.SqlTest;
import io.dovetail.TestSpark;
import io.dovetail.shuffle.HeldBlocks;
import io.dovetail.table.Settings;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A write gives the same rows whether none, some or all of its shuffle stays in memory. */
class MemoryShuffleTest extends SqlTest {
  private static final String VALUES =
      "id * 2 AS k, nullif(repeat('é', int(id % 30)), '') AS s, array(id, NULL) AS a";

  @BeforeEach
  void load() {
    spark
        .udf()
        .register("held", (UDF1<Long, Long>) id -> HeldBlocks.getHeldBytes(), DataTypes.LongType);
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '3') AS SELECT id AS k, 'old' AS s, array(id) AS a, 0L AS held FROM range(100)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "0   | 0       | 0        | range(40000)",
        "1m  | 900000  | 1048576  | range(40000)",
        "64m | 3000000 | 10000000 | range(40000)",
        "64m | 3000000 | 10000000 | (SELECT DISTINCT id % 40000 AS id FROM range(50000))"
      })
  void holdsBlocksUpToTheLimitAndReleasesThem(
      String limit, long minBytes, long maxBytes, String source) {
    run(
        "SET " + Settings.MEMORY_SHUFFLE_SIZE + "=" + limit,
        "PUT INTO t SELECT " + VALUES + ", held(id) FROM " + source);
    assertThat(HeldBlocks.getHeldBytes()).isZero();
    assertThat(spark.sql("SELECT max(held) FROM t").first().getLong(0))
        .isBetween(minBytes, maxBytes);
    assertThat(table("t").rows()).hasSize(40_050);
    String digest = "SELECT count(*), bit_xor(xxhash64(k, s, a)) FROM ";
    assertRows(digest + "t WHERE k % 2 = 0")
        .isEqualTo(TestSpark.rows(spark, digest + "(SELECT " + VALUES + " FROM range(40000))"));
  }

  @Test
  void releasesBlocksOnWriteFailure() {
    assertRefused("t", "INSERT INTO t SELECT " + VALUES + ", 0 FROM range(40000)")
        .hasMessageContaining("duplicate key");
    assertThat(HeldBlocks.getHeldBytes()).isZero();
  }
}
