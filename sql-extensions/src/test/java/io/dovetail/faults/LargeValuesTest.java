package io.dovetail.faults;

import io.dovetail.write.CompactionPolicy;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values of many megabytes, in a JVM with a heap of 1 GB. */
@Tag("slow")
class LargeValuesTest extends DirectoryTest {
  private static OtherProcess other;

  @BeforeAll
  static void startProcess() throws IOException {
    other = OtherProcess.start("-Ddovetail.master=local[2]");
  }

  @AfterAll
  static void stopProcess() {
    other.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1  | 100 | 2  | repeat(md5(string(id)), %d)        | v
          16 | 6   | 2  | aes_encrypt(repeat(md5(string(id)), %d), repeat('k', 16)) | substr(v, 29)
          16 | 6   | 2  | array(repeat(md5(string(id)), %d)) | v[0]
          1  | 150 | 1  | repeat(md5(string(id * 0)), %d)    | v
          """)
  void writesCompactsAndJoins(
      int megabytes, int rowsPerPut, int buckets, String value, String text) {
    String rows =
        "SELECT id AS k, 0 AS n, " + value.formatted(megabytes << 15) + " AS v FROM range(%d, %d)";
    String t = name(create("t", ", buckets '%d'".formatted(buckets), rows.formatted(0, 0)));
    int putCount = CompactionPolicy.FILES_PER_TIER + 1;
    for (int i = 0; i < putCount; i++) {
      other.run("PUT INTO " + t + " " + rows.formatted(i * rowsPerPut, (i + 1) * rowsPerPut));
    }
    long rowCount = (long) putCount * rowsPerPut;
    String check =
        "SELECT assert_true(count(*) = %d AND sum(octet_length(%s)) = %d) FROM "
            .formatted(rowCount, text, rowCount * megabytes << 20);
    other.run("SET spark.sql.autoBroadcastJoinThreshold = -1");
    other.run(check + "ej(%1$s a, (SELECT k FROM %1$s) b, 'k')".formatted(t));
    other.run("UPDATE " + t + " SET n = 1 WHERE k % 20 = 0");
    other.run("OPTIMIZE " + t);
    other.run(check + t);
  }

  @Test
  void shufflesOneLargeRowToEachOfManyBuckets() {
    String t = name(create("t", ", buckets '128'", "SELECT 0L AS k, '' AS v"));
    other.run(
        "PUT INTO " + t + " SELECT id, repeat(md5(string(id)), 1 << 18) FROM range(0, 200, 1, 1)");
    assertRows("SELECT count(*) FROM " + t).containsExactly("200");
  }

  @Test
  void findsLargeKeys() {
    String rows = "SELECT repeat(md5(string(id)), 1 << 15) AS k, %d AS v FROM range(%d, %d)";
    String t = name(create("t", ", buckets '1'", rows.formatted(0, 0, 0)));
    other.run("PUT INTO " + t + " " + rows.formatted(0, 0, 700));
    other.run("PUT INTO " + t + " " + rows.formatted(1, 690, 710));
    assertRows("SELECT count(*), sum(v) FROM " + t).containsExactly("710 | 20");
  }
}
