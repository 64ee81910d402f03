package io.dovetail.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.execution.StoreBehaviour;
import io.dovetail.faults.OtherProcess;
import io.dovetail.log.Checkpoints;
import io.dovetail.log.ConditionalLogStore;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An S3 server on loopback, through S3A and {@link ConditionalLogStore}. */
class S3IT extends StoreBehaviour {
  private static S3Server server;

  private final Configuration conf = new Configuration();
  private final ConditionalLogStore store = new ConditionalLogStore(conf);

  @BeforeAll
  static void startServer(@TempDir java.nio.file.Path directory) throws Exception {
    server = new S3Server(directory);
    server.createBucket("warehouse");
    // core-site.xml turns the client's conditional create off for this bucket.
    server.createBucket("unconditional");
  }

  @AfterAll
  static void stopServer() {
    Checkpoints.awaitIdle();
    server.close();
  }

  @Override
  protected String getRootUri() {
    return "s3a://warehouse";
  }

  @Override
  protected OtherProcess startOtherProcess() throws IOException {
    String property = S3Server.PORT_PROPERTY;
    return OtherProcess.start("-D" + property + "=" + System.getProperty(property));
  }

  /** The store takes no lock, so this tests that the server evaluates the condition atomically. */
  @Test
  void exactlyOneConcurrentCreateSucceeds() throws Exception {
    List<String> contents = List.of("a", "b", "c");
    CyclicBarrier barrier = new CyclicBarrier(contents.size());
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int version = 0; version < 5; version++) {
        Path entry = new Path(getRootUri(), "/race/" + version + ".json");
        List<Callable<List<String>>> writers = new ArrayList<>();
        for (String content : contents) {
          writers.add(() -> {
            barrier.await();
            return tryWrite(entry, content) ? List.of(content) : List.of();
          });
        }
        List<String> acknowledged = new ArrayList<>();
        for (Future<List<String>> writer : executor.invokeAll(writers)) {
          acknowledged.addAll(writer.get());
        }
        assertThat(acknowledged).hasSize(1).isEqualTo(readLines(entry));
      }
    }
  }

  @Test
  void acceptsARepeatedRequestAndRejectsOtherContent() throws IOException {
    Path entry = new Path(getRootUri(), "/repeated/0.json");

    assertThat(tryWrite(entry, "first")).isTrue();
    assertThat(tryWrite(entry, "first")).isTrue();
    assertThat(tryWrite(entry, "second")).isFalse();
    assertThat(readLines(entry)).containsExactly("first");
  }

  @Test
  void rerunsCreateTableAsAfterAFailure() {
    String create =
        "CREATE TABLE t USING column OPTIONS (key_columns 'k') AS SELECT %s AS k FROM range(2)";

    assertThatThrownBy(() -> run(create.formatted("1"))).hasMessageContaining("DUPLICATE_KEY");
    run(create.formatted("id"));

    assertTable("t", "0", "1");
  }

  @Test
  void refusesOnlyColumnTablesWithoutTheCapability() {
    String create = "CREATE TABLE t USING %s LOCATION 's3a://unconditional/t' AS SELECT 1 AS k";

    assertThatThrownBy(() -> run(create.formatted("column")))
        .hasMessageContainingAll("DOVETAIL_UNSAFE_LOG_STORE", "spark.delta.logStore.s3a.impl");
    run(create.formatted("delta"));

    assertRows("SELECT * FROM t").containsExactly("1");
  }

  private boolean tryWrite(Path entry, String content) throws IOException {
    try {
      store.write(entry, Stream.of(content).iterator(), /* overwrite= */ false, conf);
      return true;
    } catch (FileAlreadyExistsException _) {
      return false;
    }
  }

  private List<String> readLines(Path entry) throws IOException {
    List<String> lines = new ArrayList<>();
    try (var iterator = store.read(entry, conf)) {
      iterator.forEachRemaining(lines::add);
    }
    return lines;
  }
}
