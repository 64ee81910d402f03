package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.SqlTest;
import io.dovetail.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.sql.classic.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each reader gets the same values from the encodings and codecs that we write. */
class EncodingsTest extends SqlTest {
  private static final String CLOSE_NUMBERS =
      "SELECT id AS k, int(n) AS i, n - 500000 AS l, 9223372036854775807 - n AS top,"
          + " int(n - 2147483648) AS bottom, cast(n / 100 AS DECIMAL(9, 2)) AS d9,"
          + " cast(n / 100 AS DECIMAL(15, 2)) AS d15, date_add(DATE'1000-01-01', int(n)) AS day,"
          + " timestamp_micros(1700000000000000 + n * 1000) AS at, if(id % 3 = 0, NULL, n) AS gaps,"
          + " if(id % 2 = 0, -9223372036854775807 + n, 9223372036854775807 - n) AS ends,"
          + " hash(id) AS spread FROM (SELECT id, pmod(xxhash64(id), 1000000) AS n FROM range(20000))";

  @Test
  void numbersThatLieCloseAreStoredAsDifferences() throws IOException {
    run("CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '1') AS " + CLOSE_NUMBERS);

    assertThat(columnsWith(Encoding.DELTA_BINARY_PACKED))
        .containsExactly("k", "i", "l", "top", "bottom", "d9", "d15", "day", "at");
    assertAllRead(CLOSE_NUMBERS, "true", "k IN (5, 9000, 19999)", "gaps < 900");
  }

  /**
   * Long strings end their pages early, so a filter on them makes Spark begin inside a page of
   * numbers. The lengths put that row at the end of a batch, and after a stretch of NULLs.
   */
  @ParameterizedTest
  @ValueSource(ints = {252, 300})
  void aReadMayBeginInsideAPageOfDifferences(int length) {
    String text = "rpad(lpad(%s, 6, '0'), " + length + ", 'x')";
    String rows =
        "SELECT id AS k, %s AS s, n, if(id < 4000, NULL, n) AS late".formatted(text.formatted("id"))
            + " FROM (SELECT id, pmod(xxhash64(id), 1000000) AS n FROM range(20000))";
    run("CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '1') AS " + rows);

    assertAllRead(rows, "s = " + text.formatted(5000), "s > " + text.formatted(13000));
  }

  /** Spark skips a row group whose dictionary lacks the very bits that a filter names. */
  @Test
  void eitherZeroFindsTheOther() {
    String rows = "SELECT id AS k, -0.0D AS minus, float(-0.0D) AS f, 0.0D AS plus FROM range(100)";
    run("CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '1') AS " + rows);

    assertAllRead(rows, "minus = 0 AND f = 0 AND plus = -0.0D");
  }

  /** The dictionary and the pages are all longer than the buffers of Hadoop's streams. */
  @ParameterizedTest
  @ValueSource(strings = {"none", "snappy", "gzip", "lz4", "zstd"})
  void everyCodecIsRead(String codec) {
    String rows =
        "SELECT id AS k, lpad(id % 1500, 200, 'x') AS few, md5(string(id)) AS many,"
            + " id % 1500 AS n, named_struct('s', lpad(id % 1500, 200, 'y')) AS nested FROM range(20000)";
    run(
        "CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '1', compression '%s') AS %s"
            .formatted(codec, rows));
    assertAllRead(rows, "few = lpad(7, 200, 'x') AND n = 7 AND nested.s = lpad(7, 200, 'y')");
    run("UPDATE t SET many = lower(many) WHERE k % 1001 = 5");

    assertAllRead(rows, "many < '1'");
  }

  private void assertAllRead(String rows, String... filters) {
    for (String filter : filters) {
      String digest = "SELECT count(*), bit_xor(xxhash64(*)) FROM %s WHERE ";
      List<String> expected = TestSpark.rows(spark, digest.formatted("(" + rows + ")") + filter);
      for (SparkSession reader : List.of(TestSpark.stockDelta(spark), spark)) {
        assertThat(TestSpark.rows(reader, digest.formatted("t") + filter))
            .as(filter)
            .isEqualTo(expected);
      }
    }
  }

  private List<String> columnsWith(Encoding encoding) throws IOException {
    String directory = table("t").log().dataPath().toUri().getPath();
    InputFile file = new LocalInputFile(Path.of(directory, table("t").files().get(0).path()));
    try (ParquetFileReader reader = ParquetFileReader.open(file)) {
      return reader.getRowGroups().get(0).getColumns().stream()
          .filter(chunk -> chunk.getEncodings().contains(encoding))
          .map(chunk -> chunk.getPath().toDotString())
          .toList();
    }
  }
}
