package io.dovetail.execution.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.CaseFile;
import io.dovetail.SqlTest;
import io.dovetail.TestSpark;
import io.dovetail.compat.Plans;
import io.dovetail.plan.ColumnScan;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.GlobalLimitExec;
import org.apache.spark.sql.execution.SortExec;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Our planner rules in combination with Spark's pruning, adaptive execution, unions and limits. */
class PlannerRulesTest extends SqlTest {
  @TestFactory
  Stream<DynamicTest> runsCaseFile() {
    return CaseFile.tests("cases/planner-rules.sql", TestSpark::session);
  }

  /** In one JVM a shuffle keeps its blocks in order, so only the plan shows a missing sort. */
  @Test
  void sortsAgainAfterTheShuffleOfAnOffset() {
    run("CREATE TABLE t USING column OPTIONS (key_columns 'k') AS SELECT id AS k FROM range(100)");
    for (String sorted : new String[] {"sej(t a, t b, `k)", "t a JOIN t b USING (k) ORDER BY k"}) {
      Ran ran = Ran.query(spark, "SELECT sum(k) FROM (SELECT k FROM " + sorted + " OFFSET 98)");
      assertThat(ran.rows()).containsExactly("197");
      assertThat(ran.operators())
          .as(ran.explain())
          .filteredOn(GlobalLimitExec.class::isInstance)
          .singleElement()
          .matches(limit -> limit.children().head().exists(SortExec.class::isInstance));
    }
  }

  @Test
  void usesTheColumnScanInASubqueryThatReadsOneNestedField() {
    run(
        "CREATE TABLE t (k INT, s STRUCT<a:INT, b:INT>, l ARRAY<STRUCT<a:INT, b:INT>>, m MAP<INT, STRUCT<a:INT, b:INT>>) USING column",
        "INSERT INTO t VALUES (1, (2, 3), array((4, 5)), map(0, (6, 7)))");
    String query = "SELECT k, (SELECT max(s.b + l[0].b + m[0].b) FROM t) FROM t";
    assertRows(query).containsExactly("1 | 15");
    assertThat(Plans.findAll(spark.sql(query).queryExecution().optimizedPlan(), ColumnScan.class))
        .hasSize(2);
  }

  @Test
  void rejectsAThresholdBelowItsMinimum() {
    spark.conf().set(JoinSettings.KEY_RANGE_SIZE, "0");
    assertThatThrownBy(() -> spark.sql("sej(range(3) a, range(3) b, `id)").collect())
        .hasMessageContainingAll("DOVETAIL_INVALID_SETTING", JoinSettings.KEY_RANGE_SIZE);
  }
}
