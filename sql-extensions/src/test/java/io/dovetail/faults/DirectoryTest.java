package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.KernelReader;
import io.dovetail.SqlTest;
import io.dovetail.TableChecker;
import io.dovetail.TestSpark;
import io.dovetail.log.Checkpoints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Base of tests whose tables are known by their folders, so that other processes can reach them.
 */
abstract class DirectoryTest extends SqlTest {
  @TempDir Path root;

  @AfterEach
  final void finishCheckpoints() {
    Checkpoints.awaitIdle();
  }

  static String name(Path directory) {
    return "delta.`" + directory + "`";
  }

  /** A table with the key {@code k}. The options start with a comma. */
  final Path create(String folderName, String options, String query) {
    Path directory = root.resolve(folderName);
    run(
        "CREATE TABLE %s USING column OPTIONS (key_columns 'k'%s) AS %s"
            .formatted(name(directory), options, query));
    return directory;
  }

  final Path copy(Path table, String folderName) {
    try {
      FileUtils.copyDirectory(table.toFile(), root.resolve(folderName).toFile());
      return root.resolve(folderName);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The rows, sorted as text, once Delta Kernel has read the same. */
  final List<String> rows(Path table) {
    List<String> rows = TestSpark.rows(spark, "TABLE " + name(table)).stream().sorted().toList();
    assertThat(KernelReader.rows(table)).as("what Delta Kernel reads").isEqualTo(rows);
    return rows;
  }

  /** Runs the whole {@link TableChecker}. */
  final TableChecker check(Path table) {
    run(
        "DROP TABLE IF EXISTS checked",
        "CREATE TABLE checked USING delta LOCATION '" + table + "'");
    TableChecker checker = table("checked");
    checker.rows();
    return checker;
  }

  /** The names of the data files and deletion vector files in a folder. */
  static List<String> storedFiles(Path table) {
    return Arrays.stream(table.toFile().list())
        .filter(file -> file.matches("part-.*|deletion_vector.*"))
        .sorted()
        .toList();
  }

  /** Runs a statement on a thread of its own, and returns once it waits for its turn. */
  final Waiter startWaiting(Runnable statement) throws InterruptedException {
    FutureTask<Void> outcome = new FutureTask<>(statement, null);
    Thread thread = new Thread(outcome);
    thread.start();
    while (!isInTheQueue(thread)) {
      assertThat(outcome).as("a statement that should wait").isNotDone();
      Thread.sleep(10);
    }
    return new Waiter(thread, outcome);
  }

  record Waiter(Thread thread, Future<Void> outcome) {}

  private static boolean isInTheQueue(Thread thread) {
    String stack = Arrays.toString(thread.getStackTrace());
    return stack.matches(
        ".*(ReentrantLock.lockInterruptibly|FileChannelImpl.lock)\\([^)]*\\), [^,]*log.TableWriteLock.*");
  }
}
