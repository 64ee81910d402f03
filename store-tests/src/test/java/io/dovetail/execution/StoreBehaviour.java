package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.TestSpark;
import io.dovetail.faults.Contention;
import io.dovetail.faults.OtherProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.spark.sql.classic.SparkSession;
import org.junit.jupiter.api.Test;

/** The behaviour suite in a database on a remote store, and contention between two processes. */
public abstract class StoreBehaviour extends WriteBehaviour {
  private static final int WRITE_COUNT = Integer.getInteger("dovetail.writes", 200);
  private static final Duration READ_INTERVAL = Duration.ofSeconds(10);

  /** The URI of the directory that holds the databases. */
  protected abstract String getRootUri();

  /** Starts a second JVM that can reach the store. */
  protected abstract OtherProcess startOtherProcess() throws IOException;

  @Override
  protected SparkSession newSession() {
    SparkSession session = TestSpark.session();
    String database = "remote_" + session.catalog().currentDatabase();
    session.sql("CREATE DATABASE %1$s LOCATION '%2$s/%1$s'".formatted(database, getRootUri()));
    session.sql("USE " + database);
    return session;
  }

  @Test
  void twoProcessesLoseNoContendedWrite() throws Exception {
    try (OtherProcess other = startOtherProcess()) {
      run(
          "CREATE TABLE t USING column OPTIONS (key_columns 'k', buckets '2') AS "
              + Contention.FIRST_ROWS);
      String location = table("t").log().dataPath().toString();
      assertThat(location).startsWith(getRootUri());
      String name = "delta.`" + location + "`";
      // Otherwise this process would be far ahead when the other has started.
      other.run("UPDATE " + name + " SET amount = 100 WHERE k IN (1, 2)");

      int maxOvertakingWrites =
          new Contention(spark, name, READ_INTERVAL)
              .run(WRITE_COUNT, List.of(spark.newSession()::sql, other::run));

      assertThat(maxOvertakingWrites).as("writes that overlapped one write").isPositive();
      assertThat(table("t").rows()).hasSize(20);
      System.out.printf(
          "RESULT %d writes from two JVMs on %s; at most %d overtook one%n",
          WRITE_COUNT, getRootUri(), maxOvertakingWrites);
    }
  }
}
