package io.dovetail.execution.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.TestSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.internal.SQLConf;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How many shuffles and sorts each kind of join takes. */
class JoinPlansTest {
  private static SparkSession shared;
  private SparkSession spark;

  @BeforeAll
  static void createTables() {
    shared = TestSpark.session();
    table("a", "key_columns 'id', buckets '4'", "id, id % 7 AS v FROM range(600)");
    table("b", "key_columns 'id', buckets '4'", "id * 2 AS id, id AS w FROM range(400)");
    table(
        "lines",
        "partition_by 'id', key_columns 'id,n', buckets '4'",
        "id DIV 3 AS id, id % 3 AS n FROM range(900)");
    table("five", "key_columns 'id', buckets '5'", "id FROM range(50)");
    table("ints", "key_columns 'id', buckets '4'", "CAST(id AS INT) AS id FROM range(50)");
    table("mixed", "key_columns 'id', buckets '4'", "id FROM range(50)");
    shared.sql("PUT INTO a SELECT id, 9 FROM range(590, 610)");
    TestSpark.stockDelta(shared).sql("INSERT INTO mixed VALUES (50)");
    shared.sql("CREATE TABLE p USING parquet AS SELECT id, id % 10 AS d FROM range(500)");
    shared.sql(
        "CREATE TABLE q USING parquet AS SELECT CAST(499 - id AS INT) AS id FROM range(300)");
  }

  private static void table(String name, String options, String select) {
    shared.sql(
        "CREATE TABLE %s USING column OPTIONS (%s) AS SELECT %s".formatted(name, options, select));
  }

  @BeforeEach
  void start() {
    spark = shared.newSession();
    spark.sql("USE " + shared.catalog().currentDatabase());
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "-1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          ej(a, b, `id)                                                      # 305 # 0 # 0
          SELECT * FROM lines JOIN a ON a.id = lines.id AND v = n WHERE n > 0 #  86 # 0 # 0
          lj(a, b, `id)                                                      # 610 # 0 # 0
          fj(a, b, `id)                                                      # 705 # 0 # 0
          SELECT * FROM a RIGHT JOIN b ON a.id = b.id AND v = w              # 400 # 0 # 0
          SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.id = a.id)   # 305 # 0 # 0
          SELECT * FROM a ANTI JOIN b USING (id)                             # 305 # 0 # 0
          ej(ej(a, b, `id), lines, `id)                                      # 450 # 0 # 0
          ej(lines x, lines y, `id)                                          # 2700 # 0 # 0
          ej(lines x, lines y, `n`id)                                        # 900 # 0 # 0
          SELECT id, sum(n) FROM lines GROUP BY id                           # 300 # 0 # 0
          SELECT id, max(v) FROM ej(lines, a, `id) GROUP BY id               # 300 # 0 # 0
          ej(a, p, `id)                                                      # 500 # 1 # 1
          ej(p, lines, `d`id, `n`id)                                         #  90 # 1 # 1
          ej(a, five, `id)                                                   #  50 # 1 # 1
          ej(a, ints, `id)                                                   #  50 # 1 # 1
          ej(a, mixed, `id)                                                  #  51 # 1 # 1
          ej(a, b, `v, `w)                                                   # 610 # 2 # 2
          """)
  void shufflesOnlyWhatItMust(String sql, int rows, int shuffles, int sorts) {
    assertThat(Ran.query(spark, sql).has(shuffles, sorts).rows()).hasSize(rows);
  }

  @Test
  void joinsDataFramesABatchAtATime() {
    Ran.of(spark.table("lines").join(spark.table("a"), "id")).has(0, 0).uses(BatchJoinExec.class);
  }

  @ParameterizedTest
  @CsvSource({"five, another layout", "ints, own types", "mixed, OPTIMIZE"})
  void explainsWhyATableIsShuffled(String table, String reason) {
    assertThat(TestSpark.rows(spark, "EXPLAIN ej(a, " + table + ", `id)").get(0))
        .contains("ReadBuckets 4 buckets, sorted by [id", reason)
        .containsOnlyOnce("shuffled because");
  }

  @Test
  void manyRowsAreNotBroadcastHoweverSmallTheirFiles() {
    spark.conf().unset("spark.sql.autoBroadcastJoinThreshold");
    spark.sql("CREATE TABLE some USING column OPTIONS (key_columns 'id') AS FROM range(200000)");
    spark.sql("CREATE TABLE most USING column OPTIONS (key_columns 'id') AS FROM range(3000000)");
    Ran.query(spark, "SELECT count(*) FROM ej(some, most, `id)").uses(BatchJoinExec.class);
    assertThat(
            spark
                .sql("SELECT * FROM most JOIN range(9000000) USING (id)")
                .queryExecution()
                .sparkPlan()
                .toString())
        .doesNotContain("Broadcast");
  }

  @Test
  void broadcastsASmallSideAndKeepsBucketsThroughIt() {
    Ran.query(spark, "SELECT /*+ BROADCAST(p) */ * FROM a JOIN p ON v = p.id JOIN b ON a.id = b.id")
        .has(0, 0)
        .uses(BroadcastHashJoinExec.class);
    spark.conf().unset("spark.sql.autoBroadcastJoinThreshold");
    assertThat(
            Ran.query(spark, "ej(a, b, `id)")
                .uses(BroadcastHashJoinExec.class)
                .count(ReadBucketsExec.class))
        .isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          SELECT id FROM sej(a, b, `id) WHERE v < 9                       # 295 # 0 # 0
          SELECT b.id FROM a JOIN b ON a.id = b.id ORDER BY b.id          # 305 # 0 # 0
          SELECT id FROM sej(lines x, lines y, `id)                       # 2700 # 1 # 1
          SELECT id FROM sej(p, q, `id)                                   # 300 # 2 # 2
          SELECT id FROM sej(q, a, `id)                                   # 300 # 2 # 2
          SELECT /*+ BROADCAST(p) */ id FROM sej(q, p, `id)               # 300 # 1 # 1
          SELECT id FROM sej((SELECT DISTINCT d id FROM p) l, (SELECT DISTINCT id % 12 + 0L id FROM q) r, `id) # 10 # 4 # 2
          """)
  void sortsAJoinOnceAndInParallel(String sql, int rows, int shuffles, int sorts) {
    for (String adaptive : List.of("true", "false")) {
      spark.conf().set("spark.sql.adaptive.enabled", adaptive);
      Ran ran = Ran.query(spark, sql).has(shuffles, sorts);
      assertThat(ran.rows().stream().map(Long::valueOf).toList()).hasSize(rows).isSorted();
      assertThat(ran.explain()).doesNotContain("rangepartitioning");
      assertThat(
              spark.sql(sql).selectExpr("spark_partition_id()").collectAsList().stream().distinct())
          .hasSizeGreaterThan(1);
    }
  }

  @Test
  void leavesPlainSqlOnPlainTablesToSpark() {
    Ran ran = Ran.query(spark, "SELECT * FROM p JOIN q USING (id) ORDER BY id").has(3, 3);
    assertThat(ran.count(AlignedJoinExec.class)).isZero();
  }

  @Test
  void aSortedJoinShufflesWhereATaskWouldHoldTooMuchOfRemoteFiles(@TempDir Path directory) {
    spark.sql(
        "CREATE TABLE remote USING column OPTIONS (key_columns 'id', buckets '4') LOCATION 'faulty:%s' AS SELECT id FROM range(600)"
            .formatted(directory));
    String join = "SELECT id FROM sej(%s, b, `id)";
    List<String> rows = Ran.query(spark, join.formatted("remote")).has(0, 0).rows();
    assertThat(rows).hasSize(300);

    spark.conf().set(SQLConf.FILES_MAX_PARTITION_BYTES().key(), "500");
    Ran shuffled = Ran.query(spark, join.formatted("remote"));
    assertThat(shuffled.count(MergeBucketsExec.class)).isZero();
    assertThat(shuffled.rows()).isEqualTo(rows);
    Ran.query(spark, join.formatted("a")).has(0, 0);
  }

  @Test
  void spillsTheRowsOfASkewedKey() {
    spark.conf().set(SQLConf.SORT_MERGE_JOIN_EXEC_BUFFER_SPILL_THRESHOLD().key(), "20000");
    Ran ran =
        Ran.query(
            spark,
            "SELECT id FROM sej(range(2), (SELECT id DIV 50000 AS id, id AS n FROM range(50001)) hot, `id)");
    assertThat(ran.rows()).hasSize(50_001).endsWith("0", "1");
    assertThat(ran.operators())
        .filteredOn(AlignedJoinExec.class::isInstance)
        .singleElement()
        .matches(join -> join.longMetric("spillSize").value() > 0, "has spilled");
  }

  @Test
  void updatesFromAColocatedTableWithoutAShuffle() throws Exception {
    table("target", "key_columns 'id', buckets '4'", "id, 0L AS w FROM range(100)");
    spark.sql("SELECT count(*) FROM target JOIN b USING (id)").collect();
    List<Long> shuffled = Collections.synchronizedList(new ArrayList<>());
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            shuffled.add(task.taskMetrics().shuffleWriteMetrics().recordsWritten());
          }
        };
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().addSparkListener(listener);
    try {
      assertThat(TestSpark.rows(spark, "UPDATE target SET w = b.w FROM b WHERE b.id = target.id"))
          .containsExactly("50");
      spark.sparkContext().listenerBus().waitUntilEmpty();
    } finally {
      spark.sparkContext().removeSparkListener(listener);
    }
    assertThat(shuffled).isNotEmpty().containsOnly(0L);
    assertThat(TestSpark.rows(spark, "SELECT sum(w) FROM target")).containsExactly("1225");
  }
}
