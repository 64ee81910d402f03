package io.dovetail.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.DovetailExtensions;
import io.dovetail.TestSpark;
import io.dovetail.parity.GuardedFileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.delta.catalog.DeltaCatalog;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The catalog's write privileges, and the credentials of a file system. */
public class PrivilegesTest {
  private static final String DENIED = "dovetail.test.deniedPrivilege";

  /** Refuses the privilege that the session names. */
  public static final class GuardedCatalog extends DeltaCatalog {
    @Override
    public Table loadTable(Identifier name, Set<TableWritePrivilege> privileges) {
      String denied = SQLConf.get().getConfString(DENIED, "");
      if (privileges.stream().anyMatch(privilege -> privilege.name().equals(denied))) {
        throw new SecurityException("Permission denied: " + denied);
      }
      return loadTable(name);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          column | INSERT | PUT INTO t VALUES (1, 2)
          column | UPDATE | PUT INTO t VALUES (1, 2)
          column | UPDATE | PUT INTO whole VALUES (1, 2)
          column | UPDATE | UPDATE t SET v = 2
          column | UPDATE | UPDATE x SET v = 2 FROM t x
          delta  | UPDATE | UPDATE x SET v = 2 FROM t x
          column | DELETE | DELETE x FROM t x
          delta  | DELETE | DELETE x FROM t x
          column | DELETE | DELETE FROM t SELECT 1 AS k
          column | DELETE | INSERT OVERWRITE t VALUES (1, 2)
          column | DELETE | MERGE INTO t USING (FROM range(2)) ON k = id WHEN MATCHED THEN DELETE
          """)
  void asksTheCatalogForEachPrivilege(String format, String privilege, String statement) {
    SparkSession spark = openSession(format);
    spark.conf().set(DENIED, privilege);
    assertThatThrownBy(() -> spark.sql(statement)).hasMessageContaining("Permission denied");
    assertThat(TestSpark.rows(spark, "TABLE t")).containsExactly("1 | 1");
  }

  @Test
  void asksForTheDeletePrivilegeForDeleteEvents(@TempDir Path directory) throws Exception {
    SparkSession spark = openSession("column");
    spark.conf().set(DENIED, "DELETE");
    Files.writeString(Files.createDirectory(directory.resolve("in")).resolve("events.csv"), "1,2");
    StreamingQuery query =
        spark
            .readStream()
            .schema("k INT, _eventType INT")
            .csv(directory + "/in")
            .writeStream()
            .format("column")
            .option("tableName", "t")
            .option("checkpointLocation", directory + "/checkpoint")
            .trigger(Trigger.AvailableNow())
            .start();
    assertThatThrownBy(query::awaitTermination).hasMessageContaining("Permission denied");
  }

  private static SparkSession openSession(String format) {
    String database = TestSpark.session().catalog().currentDatabase();
    SparkSession spark = TestSpark.sessionWith(new DovetailExtensions()::apply);
    spark.conf().set("spark.sql.catalog.spark_catalog", GuardedCatalog.class.getName());
    spark.sql("USE " + database);
    spark.sql(
        "CREATE TABLE t USING %s AS SELECT 1 AS k, 1 AS v"
            .formatted(format.equals("column") ? "column OPTIONS (key_columns 'k')" : format));
    spark.sql("CREATE TEMP VIEW whole AS TABLE t");
    return spark;
  }

  @Test
  void givesNoCachedDataToOtherCredentials(@TempDir Path directory) {
    String table = "delta.`%s:%s`".formatted(GuardedFileSystem.SCHEME, directory);
    SparkSession owner = openSessionAs("owner");
    SparkSession guest = openSessionAs("guest");
    owner.sql(
        "CREATE TABLE "
            + table
            + " USING column OPTIONS (key_columns 'k') AS SELECT id AS k, 'secret' AS v FROM range(9)");
    for (String statement :
        List.of("TABLE %s", "SELECT v FROM %s WHERE k = 1", "PUT INTO %s VALUES (1, 'secret')")) {
      owner.sql(statement.formatted(table)).collect();
      owner.sql(statement.formatted(table)).collect();
      assertThatThrownBy(() -> guest.sql(statement.formatted(table)).collect(), statement)
          .hasStackTraceContaining("Permission denied");
    }
  }

  private static SparkSession openSessionAs(String role) {
    SparkSession spark = TestSpark.session();
    GuardedFileSystem.REGISTRATION.forEach(spark.conf()::set);
    spark.conf().set(GuardedFileSystem.ROLE, role);
    return spark;
  }
}
