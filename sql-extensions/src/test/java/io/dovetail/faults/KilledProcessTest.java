package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.TableChecker;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.actions.AddFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** After SIGKILL a table is wholly old or wholly new, and the next statement works. */
class KilledProcessTest extends DirectoryTest {
  private static final int KILLS = Integer.getInteger("dovetail.kills", 0);
  private static final long SEED = Long.getLong("dovetail.seed", 1);
  private static final String OFTEN_CHECKPOINTED = ", buckets '2', delta.checkpointInterval '5'";
  private static final int MAX_LIFE_MILLIS = 1_500;

  private final Random random = new Random(SEED);

  /** One process stands at every point, each in another table, and is killed amid other writes. */
  @Test
  @Timeout(300)
  void atEachPointOfAWrite() throws Exception {
    try (OtherProcess victim = OtherProcess.start()) {
      Path template =
          create(
              "template",
              ", buckets '1', delta.checkpointInterval '2'",
              "VALUES (1, 10), (2, 0), (3, 30) AS v(k, v)");
      run("PUT INTO " + name(template) + " VALUES (2, 20)");
      Path busy = create("busy", OFTEN_CHECKPOINTED, RandomWrites.FIRST_ROWS);
      for (KillPoint point : KillPoint.values()) {
        victim.hold(point, copy(template, point.name()));
      }
      String waiting =
          "UPDATE " + name(root.resolve("BEFORE_THE_LOG_ENTRY")) + " SET v = v + 1 WHERE k = 3";
      Waiter cancelled = startWaiting(() -> run(waiting));
      cancelled.thread().interrupt();
      assertThatThrownBy(cancelled.outcome()::get)
          .hasRootCauseInstanceOf(InterruptedException.class);
      Waiter next = startWaiting(() -> run(waiting));
      killAmidWrites(victim, busy, new RandomWrites(SEED, name(busy)));
      next.outcome().get();
    }
    for (KillPoint point : KillPoint.values()) {
      Path table = root.resolve(point.name());
      List<String> expected =
          switch (point) {
            case AFTER_THE_LOG_ENTRY, IN_A_CHECKPOINT ->
                List.of("1 | 11", "2 | 20", "3 | 30", "4 | 40");
            case BEFORE_THE_LOG_ENTRY -> List.of("1 | 10", "2 | 20", "3 | 31");
            default -> List.of("1 | 10", "2 | 20", "3 | 30");
          };
      assertThat(rows(table)).as("%s", point).isEqualTo(expected);
      assertRows("PUT INTO " + name(table) + " VALUES (2, 22), (5, 50)")
          .containsExactly("2 | 1 | 1");
      assertThat(rows(table)).as("%s", point).hasSize(expected.size() + 1).contains("2 | 22");
    }
    vacuumLeavesOnlyLiveFiles(root.resolve("AFTER_THE_VECTORS"));
  }

  @Test
  @EnabledIfSystemProperty(named = "dovetail.kills", matches = "\\d+")
  void atRandomTimes() throws Exception {
    RandomWrites rehearsal =
        new RandomWrites(
            SEED, name(create("rehearsal", OFTEN_CHECKPOINTED, RandomWrites.FIRST_ROWS)));
    ClassArchive archive =
        ClassArchive.of(
            root,
            Stream.generate(rehearsal::next).limit(20).map(RandomWrites.Step::statement).toList());
    Path table = create("t", OFTEN_CHECKPOINTED, RandomWrites.FIRST_ROWS);
    RandomWrites writes = new RandomWrites(SEED, name(table));
    int landed = 0;
    for (int kill = 1; kill <= KILLS; kill++) {
      try (OtherProcess victim = archive.startProcess()) {
        landed += killAmidWrites(victim, table, writes) ? 1 : 0;
      }
      if (kill % 20 == 0) {
        check(table);
      }
    }
    long version = vacuumLeavesOnlyLiveFiles(table);
    assertThat(rows(table)).isEqualTo(writes.rows());
    System.out.printf(
        "RESULT %d kills over %d versions; %d fell between a commit and its reply%n",
        KILLS, version, landed);
  }

  /** Returns whether the statement that was cut short had changed the rows. */
  private boolean killAmidWrites(OtherProcess victim, Path table, RandomWrites writes) {
    // Until its first statement is through, a process does little but load classes.
    RandomWrites.Step step = writes.next();
    victim.run(step.statement());
    CompletableFuture.delayedExecutor(random.nextInt(MAX_LIFE_MILLIS), TimeUnit.MILLISECONDS)
        .execute(victim::kill);
    do {
      writes.applied(step);
      step = writes.next();
    } while (victim.runUnlessKilled(step.statement()));

    List<String> found = rows(table);
    boolean landed = !found.equals(writes.rows());
    if (landed) {
      writes.applied(step);
      assertThat(found)
          .as("neither before nor after %s", step.statement())
          .isEqualTo(writes.rows());
    }
    step = writes.next();
    run(step.statement());
    writes.applied(step);
    assertThat(rows(table)).as("after %s", step.statement()).isEqualTo(writes.rows());
    return landed;
  }

  /** Returns the table's version. */
  private long vacuumLeavesOnlyLiveFiles(Path table) {
    run(
        "SET spark.databricks.delta.retentionDurationCheck.enabled=false",
        "SET spark.sql.sources.parallelPartitionDiscovery.parallelism=1",
        "VACUUM " + name(table) + " RETAIN 0 HOURS");
    TableChecker checker = check(table);
    Set<String> live = new TreeSet<>();
    for (AddFile file : checker.files()) {
      live.add(file.path());
      if (file.deletionVector() != null) {
        live.add(file.deletionVector().absolutePath(checker.log().dataPath()).getName());
      }
    }
    assertThat(storedFiles(table)).containsExactlyElementsOf(live);
    return checker.snapshot().version();
  }
}
