package io.dovetail.parity;

import io.dovetail.TableChecker;
import io.dovetail.TestSpark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.actions.AddFile;

/**
 * A table {@code t} in a session of its own: a column table, or plain Delta without the extension.
 */
final class Twin {
  static final String ROWS =
      "SELECT id, repeat('abcdefghij', 5) || id AS v, named_struct('city', 'Oslo', 'ssn', 'secret') AS s FROM range(0, 30, 1, 1)";

  final SparkSession spark;
  private final boolean isColumnTable;

  private Twin(SparkSession spark, boolean isColumnTable) {
    this.spark = spark;
    this.isColumnTable = isColumnTable;
  }

  static Twin column() {
    return new Twin(TestSpark.session(), /* isColumnTable= */ true);
  }

  static Twin plain() {
    return new Twin(TestSpark.stockDelta(TestSpark.session()), /* isColumnTable= */ false);
  }

  String getFormat() {
    return isColumnTable ? "column" : "delta";
  }

  Twin set(String key, Object value) {
    spark.conf().set(key, value.toString());
    return this;
  }

  /** Creates the table with {@link #ROWS}. Each property is written as {@code 'key' = 'value'}. */
  Twin create(String... properties) {
    String all =
        String.join(
            ", ",
            Stream.concat(
                    Stream.of("'delta.enableDeletionVectors' = 'true'"), Stream.of(properties))
                .toList());
    return run(
        "CREATE TABLE t USING %s TBLPROPERTIES (%s) AS %s"
            .formatted(
                isColumnTable ? "column OPTIONS (key_columns 'id', buckets '1')" : "delta",
                all,
                ROWS));
  }

  Twin run(String... statements) {
    Stream.of(statements).forEach(spark::sql);
    return this;
  }

  /** Adds rows with new keys, through Dovetail's writer if the table is a column table. */
  Twin append(int firstId, Map<String, String> options) {
    selectRows(firstId).write().format(getFormat()).options(options).mode("append").insertInto("t");
    return this;
  }

  Dataset<Row> selectRows(int firstId) {
    return spark.sql(ROWS.replace("range(0, 30", "range(%d, %d".formatted(firstId, firstId + 30)));
  }

  String query(String sql) {
    return String.join("; ", TestSpark.rows(spark, sql));
  }

  /** An expression over the latest entry of the table's history. */
  String queryLastCommit(String expression) {
    return TestSpark.rows(spark.sql("DESCRIBE HISTORY t LIMIT 1").selectExpr(expression)).get(0);
  }

  /** The condition of the error that the work raises, or its result. */
  static String describeOutcome(Supplier<Object> work) {
    try {
      return String.valueOf(work.get());
    } catch (Exception e) {
      return e instanceof SparkThrowable error ? error.getCondition() : e.toString();
    }
  }

  TableChecker getChecker() {
    return new TableChecker(spark, "t");
  }

  Path getDirectory() {
    return Path.of(getChecker().log().dataPath().toUri());
  }

  /** The live files, oldest first. */
  List<AddFile> listFiles() {
    return getChecker().files().stream()
        .sorted(Comparator.comparingLong(AddFile::modificationTime))
        .toList();
  }

  Path locateNewestFile() {
    List<AddFile> files = listFiles();
    return getDirectory().resolve(files.get(files.size() - 1).path());
  }

  ParquetMetadata readNewestFooter() {
    try (ParquetFileReader reader =
        ParquetFileReader.open(new LocalInputFile(locateNewestFile()))) {
      return reader.getFooter();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String getNewestCodec() {
    return readNewestFooter().getBlocks().get(0).getColumns().get(0).getCodec().name();
  }

  /** Whether any file in the table's directory, outside the log, holds the text. */
  boolean hasOnDisk(String text) throws IOException {
    try (Stream<Path> files = Files.walk(getDirectory())) {
      for (Path file : files.filter(path -> path.toString().endsWith(".parquet")).toList()) {
        if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(text)) {
          return true;
        }
      }
    }
    return false;
  }
}
