package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.SqlTest;
import io.dovetail.TableChecker;
import io.dovetail.storage.Storage;
import io.dovetail.table.Settings;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.TimeZone;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Our scan reads the forms of Parquet that other writers choose. */
class OtherWritersFilesTest extends SqlTest {
  @TempDir private Path directory;

  /** Parquet's second writer version stores every integer and string as differences. */
  @Test
  void chosenRowsAreReadFromAmongDifferences() {
    String rows =
        "SELECT id AS k, named_struct('a', -id, 's', string(id)) AS nested, if(id < 90, NULL, id) AS late"
            + " FROM range(0, 20000, 1, 1)";
    spark
        .sql(rows)
        .write()
        .mode("append")
        .option("parquet.writer.version", "v2")
        .parquet(directory.toString());
    adopt();
    run("DELETE FROM t WHERE k NOT IN (2, 100)");

    assertRows("SELECT * FROM t")
        .containsExactlyInAnyOrder("2 | [-2,2] | null", "100 | [-100,100] | 100");
  }

  @ParameterizedTest
  @CsvSource({
    "v2-pages, enableVectorizedReader=true",
    "int96, int96TimestampConversion=true",
    "split-bytes, enableVectorizedReader=false"
  })
  void pyarrowsFilesAreReadAsSparkReadsThem(String form, String setting) throws Exception {
    FileUtils.copyDirectory(
        new File(getClass().getResource("/pyarrow/" + form).toURI()), directory.toFile());
    run("SET spark.sql.parquet." + setting, "SET TIME ZONE 'America/Los_Angeles'");
    List<String> expected = TableChecker.text(spark.read().parquet(directory.toString()));
    adopt();

    assertThat(TableChecker.text(spark.table("t"))).hasSize(100).isEqualTo(expected);
  }

  @Test
  void tasksGetTheDriversTimeZoneWhereTheSessionSetsNone() {
    String zone = "spark.sql.session.timeZone";
    run("CREATE TABLE t (k INT) USING column");
    spark.conf().unset(zone);

    assertThat(Storage.of(spark, table("t").log()).conf().get(zone))
        .isEqualTo(TimeZone.getDefault().getID());
  }

  private void adopt() {
    run(
        "CONVERT TO DELTA parquet.`" + directory + "` ",
        "CREATE TABLE t USING delta LOCATION '" + directory + "'",
        "SET " + Settings.AUTO_COMPACTION + "=false",
        "ALTER TABLE t SET TBLPROPERTIES ('dovetail.key_columns' = 'k')");
  }
}
