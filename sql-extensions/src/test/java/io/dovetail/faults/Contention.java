package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.TestSpark;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.classic.SparkSession;

/** Writers append unique tokens to twenty rows and move amounts between them, beside a reader. */
public final class Contention {
  public static final String FIRST_ROWS =
      "SELECT int(id) AS k, 100 AS amount, '' AS tokens FROM range(20)";

  /** {@code -Ddovetail.writes=N} sets the number of writes of all writers together. */
  static final int WRITES = Integer.getInteger("dovetail.writes", 12);

  private static final int KEYS = 20;
  private static final int MAX_OVERTAKEN = 100;

  private final SparkSession spark;
  private final String table;
  private final Duration readInterval;
  private final AtomicInteger acknowledged = new AtomicInteger();
  private final AtomicInteger mostOvertaken = new AtomicInteger();
  private final AtomicIntegerArray moved = new AtomicIntegerArray(KEYS);
  private final Queue<String> tokens = new ConcurrentLinkedQueue<>();

  Contention(SparkSession spark, String table) {
    this(spark, table, Duration.ofSeconds(1));
  }

  /** The reader waits {@code readInterval} between two queries. */
  public Contention(SparkSession spark, String table, Duration readInterval) {
    this.spark = spark;
    this.table = table;
    this.readInterval = readInterval;
  }

  /**
   * Has each writer run its share of the statements, and checks the table.
   *
   * @return how many writes of others were acknowledged, at most, while one was under way
   */
  public int run(int writes, List<Consumer<String>> writers) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(writers.size());
    List<Future<?>> running = new ArrayList<>();
    for (Consumer<String> writer : writers) {
      int id = running.size();
      running.add(threads.submit(() -> write(writer, id, writes / writers.size())));
    }
    threads.shutdown();
    do {
      assertThat(
              TestSpark.rows(
                  spark,
                  "SELECT (SELECT sum(amount) FROM %1$s WHERE k < 10) + (SELECT sum(amount) FROM %1$s WHERE k >= 10)"
                      .formatted(table)))
          .containsExactly("2000");
    } while (!threads.awaitTermination(readInterval.toMillis(), TimeUnit.MILLISECONDS));
    for (Future<?> writer : running) {
      writer.get();
    }
    assertThat(
            TestSpark.rows(
                spark,
                "SELECT k, explode(split(trim(tokens), ' ')) FROM "
                    + table
                    + " WHERE tokens <> ''"))
        .hasSize(writes)
        .containsExactlyInAnyOrderElementsOf(tokens);
    assertThat(TestSpark.rows(spark, "SELECT amount - 100 FROM " + table + " ORDER BY k"))
        .isEqualTo(IntStream.range(0, KEYS).mapToObj(key -> "" + moved.get(key)).toList());
    return mostOvertaken.get();
  }

  /** The same, where the writers queue, so that none of them starves. */
  void runFairly(String what, List<Consumer<String>> writers) throws Exception {
    int overtaken = run(WRITES, writers);
    assertThat(overtaken).as("writes that overtook one").isLessThan(MAX_OVERTAKEN);
    System.out.printf(
        "RESULT %d writes from %s; at most %d overtook one%n", WRITES, what, overtaken);
  }

  private void write(Consumer<String> writer, int id, int count) {
    Random random = new Random(31 * Long.getLong("dovetail.seed", 1) + id);
    for (int i = 0; i < count; i++) {
      int to = random.nextInt(KEYS);
      int from = (to + 1 + random.nextInt(KEYS - 1)) % KEYS;
      String token = id + "-" + i;
      String amount = "amount + IF(string(k) = '%d', 1, -1)".formatted(to);
      String appended = "tokens || IF(string(k) = '%d', ' %s', '')".formatted(to, token);
      String where = " WHERE k IN (%d, %d)".formatted(from, to);
      int before = acknowledged.get();
      writer.accept(
          i % 2 == 0
              ? "UPDATE %s SET amount = %s, tokens = %s".formatted(table, amount, appended) + where
              : "PUT INTO %1$s SELECT k, %2$s, %3$s FROM %1$s".formatted(table, amount, appended)
                  + where);
      mostOvertaken.accumulateAndGet(acknowledged.getAndIncrement() - before, Math::max);
      moved.incrementAndGet(to);
      moved.decrementAndGet(from);
      tokens.add(to + " | " + token);
    }
  }
}
