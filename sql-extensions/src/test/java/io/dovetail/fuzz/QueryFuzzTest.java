package io.dovetail.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.TestSpark;
import io.dovetail.fuzz.StatementChecker.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.classic.SparkSession;
import org.junit.jupiter.api.Test;

/**
 * Random statements give the same results on column tables as Spark alone gives on Parquet copies.
 * {@code -Ddovetail.queries=N} sets the number of statements and {@code -Ddovetail.seed=S} the
 * seed.
 *
 * <p>The statements run in rounds. Each round has new tables and the next seed, so a failure can be
 * reproduced without the earlier rounds.
 */
class QueryFuzzTest {
  private static final int STATEMENT_COUNT = Integer.getInteger("dovetail.queries", 80);
  private static final long SEED = Long.getLong("dovetail.seed", 1);
  private static final int STATEMENTS_PER_ROUND = 250;
  private static final int PARALLEL_ROUNDS = 2;
  private static final int WRITE_PERCENT = 25;
  private static final int MAX_FAILURES = 5;

  private final Map<Outcome, Integer> outcomeCounts = new ConcurrentSkipListMap<>();
  private final List<AssertionError> failures = new CopyOnWriteArrayList<>();

  @Test
  void matchesSparkOnParquetCopies() throws Exception {
    SparkContext context = TestSpark.session().sparkContext();
    OperatorCoverage coverage = new OperatorCoverage();
    context.addSparkListener(coverage);
    try {
      runRounds();
      context.listenerBus().waitUntilEmpty();
    } finally {
      context.removeSparkListener(coverage);
    }
    Map<String, Integer> stageCounts = coverage.getStageCounts();
    System.out.printf("Stages by operator: %s%n", stageCounts);

    if (!failures.isEmpty()) {
      failures.subList(1, failures.size()).forEach(failures.get(0)::addSuppressed);
      throw failures.get(0);
    }
    assertThat(stageCounts)
        .as("stages by operator, with seed %d", SEED)
        .containsKeys("ColumnScan", "LookupJoin")
        .doesNotContainValue(0);
    assertThat(outcomeCounts.get(Outcome.SAME_ROWS))
        .as("statements that returned or changed rows, of %s", outcomeCounts)
        .isGreaterThan(STATEMENT_COUNT / 2);
  }

  private void runRounds() throws InterruptedException, ExecutionException {
    ExecutorService roundExecutor = Executors.newFixedThreadPool(PARALLEL_ROUNDS);
    ExecutorService referenceExecutor = Executors.newFixedThreadPool(PARALLEL_ROUNDS);
    List<Callable<Object>> rounds = new ArrayList<>();
    for (int remaining = STATEMENT_COUNT; remaining > 0; remaining -= STATEMENTS_PER_ROUND) {
      long seed = SEED + rounds.size();
      int statementCount = Math.min(remaining, STATEMENTS_PER_ROUND);
      rounds.add(Executors.callable(() -> runRound(seed, statementCount, referenceExecutor)));
    }
    try {
      for (Future<Object> round : roundExecutor.invokeAll(rounds)) {
        round.get();
      }
    } finally {
      roundExecutor.shutdown();
      referenceExecutor.shutdown();
    }
  }

  private void runRound(long seed, int statementCount, ExecutorService referenceExecutor) {
    if (failures.size() >= MAX_FAILURES) {
      return;
    }
    Choices choices = new Choices(seed);
    SparkSession spark = TestSpark.interpreting(TestSpark.session());
    SparkSession reference = TestSpark.interpreting(TestSpark.sessionWith());
    reference.sql("USE " + spark.catalog().currentDatabase());
    reference.conf().set("spark.sql.adaptive.enabled", "false");
    reference.conf().set("spark.sql.shuffle.partitions", "1");
    FuzzTables tables = new FuzzTables(spark, choices);
    SparkSession.setActiveSession(spark);
    StatementChecker checker = new StatementChecker(spark, reference, tables, referenceExecutor);

    for (int number = 1; number <= statementCount && failures.size() < MAX_FAILURES; number++) {
      Map<String, String> settings = SettingsGenerator.generateSettings(choices);
      long statementSeed = choices.nextSeed();
      String markPrefix = number + ":";
      Statement statement = generateStatement(statementSeed, Dialect.DOVETAIL, markPrefix);
      String referenceSql = generateStatement(statementSeed, Dialect.REFERENCE, markPrefix).sql();
      try {
        Outcome outcome = checker.checkStatement(statement, referenceSql, settings, markPrefix);
        outcomeCounts.merge(outcome, 1, Integer::sum);
      } catch (Exception | AssertionError e) {
        String report =
            "Failed with -Ddovetail.seed=%d -Ddovetail.queries=%d%nSQL: %s%nReference: %s%nSettings: %s%nTables:%n%s%s"
                .formatted(
                    seed,
                    number,
                    statement.sql(),
                    referenceSql,
                    settings,
                    tables.describeLayouts(),
                    e);
        failures.add(new AssertionError(report, e));
      }
    }
    System.out.printf("Seed %d finished, outcomes so far: %s%n", seed, outcomeCounts);
  }

  private static Statement generateStatement(long seed, Dialect dialect, String markPrefix) {
    Choices choices = new Choices(seed);
    return choices.nextChance(WRITE_PERCENT)
        ? new WriteGenerator(choices, dialect, markPrefix).generateWrite()
        : new QueryGenerator(choices, dialect).generateQuery();
  }
}
