package io.dovetail;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.spark.sql.classic.SparkSession;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ListAssert;
import org.junit.jupiter.api.BeforeEach;

/** Base of tests that run SQL, each in a session and a database of its own. */
public abstract class SqlTest {
  protected SparkSession spark;

  protected SparkSession newSession() {
    return TestSpark.session();
  }

  @BeforeEach
  final void openSession() {
    spark = newSession();
  }

  protected final void run(String... statements) {
    for (String statement : statements) {
      spark.sql(statement);
    }
  }

  /** Runs statements with stock Delta, as a writer without the extension does. */
  protected final void runStock(String... statements) {
    SparkSession stock = TestSpark.stockDelta(spark);
    for (String statement : statements) {
      stock.sql(statement);
    }
    SparkSession.setActiveSession(spark);
  }

  protected final ListAssert<String> assertRows(String query) {
    return assertThat(TestSpark.rows(spark, query));
  }

  protected final TableChecker table(String name) {
    return new TableChecker(spark, name);
  }

  /** The statement must fail, and leave the table at its version. */
  protected final AbstractThrowableAssert<?, ?> assertRefused(String table, String statement) {
    long version = table(table).snapshot().version();
    AbstractThrowableAssert<?, ?> failure =
        assertThatThrownBy(() -> spark.sql(statement), statement);
    assertThat(table(table).snapshot().version())
        .as("version after %s", statement)
        .isEqualTo(version);
    return failure;
  }

  /** The table must pass the checker and hold these rows. */
  protected final void assertTable(String name, String... rows) {
    table(name).rows();
    assertRows("SELECT * FROM " + name).containsExactlyInAnyOrder(rows);
  }

  /** Columns of the table's history, the latest commit first. */
  protected final List<String> history(String name, String... columns) {
    return TestSpark.rows(spark.sql("DESCRIBE HISTORY " + name).selectExpr(columns));
  }
}
