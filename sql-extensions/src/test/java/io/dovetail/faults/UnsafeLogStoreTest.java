package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.SqlTest;
import io.dovetail.table.DovetailException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Statements on an S3 bucket without conditional creates. All buckets share one directory. */
class UnsafeLogStoreTest extends SqlTest {
  private static final String CREATE_AS =
      "CREATE TABLE %s USING column OPTIONS (key_columns 'k') AS SELECT 1 AS k, 10 AS v";

  @TempDir Path directory;

  @BeforeEach
  void registerFileSystem() {
    spark.conf().set(MockS3FileSystem.SETTING, MockS3FileSystem.class.getName());
  }

  @ParameterizedTest
  @CsvSource({
    "no-capability, has no conditional create",
    "ignores-condition, ignores the condition",
    "not-implemented, does not implement"
  })
  void refusesToCreateAColumnTable(String bucket, String reason) throws IOException {
    for (String statement : List.of(CREATE_AS, "CREATE TABLE %s (k INT) USING column")) {
      assertThatThrownBy(() -> run(statement.formatted(getTableName(bucket))))
          .isInstanceOf(DovetailException.class)
          .hasMessageContainingAll(
              "[DOVETAIL_UNSAFE_LOG_STORE]", reason, "spark.delta.logStore.s3n.impl");
    }
    assertThat(listFiles()).isEmpty();
  }

  @Test
  void readsAColumnTableAndRefusesEachWrite() throws IOException {
    run(
        CREATE_AS.formatted(getTableName("conforming")),
        "OPTIMIZE " + getTableName("conforming") + " FULL");
    String table = getTableName("ignores-condition");
    List<Path> filesBefore = listFiles();

    for (String statement :
        List.of(
            "PUT INTO %s VALUES (1, 11)",
            "INSERT INTO %s VALUES (2, 20)",
            "INSERT OVERWRITE %s VALUES (2, 20)",
            "UPDATE %s SET v = 0",
            "DELETE FROM %s",
            "MERGE INTO %s USING (SELECT 1 AS id) s ON k = id WHEN MATCHED THEN DELETE",
            "OPTIMIZE %s FULL",
            "RESTORE TABLE %s TO VERSION AS OF 0",
            "ALTER TABLE %s ADD COLUMN w INT",
            "REPLACE TABLE %s USING column AS SELECT 2 AS k")) {
      assertThatThrownBy(() -> run(statement.formatted(table)), statement)
          .hasMessageContaining("[DOVETAIL_UNSAFE_LOG_STORE]");
    }

    assertThat(listFiles()).isEqualTo(filesBefore);
    assertRows("SELECT * FROM " + table).containsExactly("1 | 10");
  }

  @Test
  void writesAPlainDeltaTable() {
    String table = getTableName("ignores-condition");

    run(
        "CREATE TABLE " + table + " USING delta AS SELECT 1 AS k, 10 AS v",
        "UPDATE " + table + " t SET v = 11 FROM range(2) WHERE t.k = id");

    assertRows("SELECT * FROM " + table).containsExactly("1 | 11");
  }

  private String getTableName(String bucket) {
    return "delta.`s3n://" + bucket + directory.resolve("t") + "`";
  }

  private List<Path> listFiles() throws IOException {
    try (Stream<Path> paths = Files.walk(directory)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
