package io.dovetail.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.SqlTest;
import io.dovetail.runtime.SessionCopy;
import java.util.List;
import org.apache.spark.sql.classic.SparkSession;
import org.junit.jupiter.api.Test;

/** Statements on a plain Delta table cost what the MERGE that a user would write does. */
class DirectMergeTest extends SqlTest {
  @Test
  void theTargetIsReadNoMoreOften() {
    run(
        "CREATE TABLE t USING delta AS SELECT id AS k, 0 AS v FROM range(0, 1000, 1, 1)",
        "CREATE TABLE s USING delta AS SELECT id * 10 AS k, 1 AS v FROM range(0, 10, 1, 1)");
    long stock =
        Cost.of(spark, "MERGE INTO t USING s ON t.k = s.k WHEN MATCHED THEN UPDATE SET v = s.v")
            .rowsScanned();
    for (String statement :
        List.of(
            "UPDATE t SET v = t.v + s.v FROM s WHERE t.k = s.k AND s.k > 0",
            "UPDATE t SET v = v * 2 WHERE EXISTS (SELECT 1 FROM s WHERE s.k = t.k AND s.k > 10)",
            "DELETE FROM t WHERE v > 0 AND k IN (SELECT k FROM s WHERE k > 20)")) {
      assertThat(Cost.of(spark, statement).rowsScanned()).as(statement).isLessThan(stock + 500);
    }
    assertRows("SELECT * FROM t WHERE v > 0")
        .containsExactlyInAnyOrder("0 | 1", "10 | 2", "20 | 4");
  }

  @Test
  void aCopyOfASessionSharesItsClassesAndNotItsSettings() {
    spark.conf().set("kept", "1");
    SparkSession copy = new SessionCopy(spark);
    copy.conf().set("own", copy.conf().get("kept"));
    assertThat(spark.conf().contains("own")).isFalse();
    assertThat(copy.artifactManager()).isSameAs(spark.artifactManager());
  }
}
