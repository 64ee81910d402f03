package io.dovetail.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.compat.Scala;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalLogStoreTest {
  private final Configuration conf = new Configuration();
  private final LocalLogStore store = new LocalLogStore(conf);

  @TempDir private java.nio.file.Path directory;

  private Path path(String name) {
    return new Path(new Path(directory.toUri()), name);
  }

  @Test
  void aVersionIsWrittenOnce() throws IOException {
    store.write(path("1.json"), List.of("first").iterator(), false, conf);
    assertThatThrownBy(() -> store.write(path("1.json"), List.of("second").iterator(), false, conf))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(directory.resolve("1.json")).hasContent("first");
    assertThat(directory.toFile().list()).containsExactly("1.json");
  }

  @Test
  void aWriteThatBreaksOffLeavesNothing() {
    Iterator<String> lines =
        Stream.of("first", "second")
            .map(line -> {
              if (line.equals("second")) {
                throw Scala.raise(new IOException("No space left on device"));
              }
              return line.repeat(10_000);
            })
            .iterator();
    assertThatThrownBy(() -> store.write(path("1.json"), lines, false, conf))
        .hasMessageContaining("No space");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void overwritingAFileThatHadoopWroteLeavesItReadable() throws IOException {
    new io.delta.storage.HDFSLogStore(conf)
        .write(path("_last_checkpoint"), List.of("old").iterator(), true, conf);
    store.write(path("_last_checkpoint"), List.of("new").iterator(), true, conf);
    try (var lines = store.read(path("_last_checkpoint"), conf)) {
      assertThat(lines.next()).isEqualTo("new");
    }
  }

  @Test
  void listingStartsAtAName() throws IOException {
    for (String name : List.of("3.json", "1.json", "2.json")) {
      store.write(path(name), List.of(name).iterator(), false, conf);
    }
    assertThat(store.listFrom(path("2"), conf))
        .toIterable()
        .extracting(FileStatus::getPath)
        .containsExactly(path("2.json"), path("3.json"));
  }

  @Test
  void aStoreThatTheUserChoseIsKept() {
    SparkConf chosen = new SparkConf(false).set("spark.delta.logStore.class", "mine");
    LocalLogStore.install(chosen);
    assertThat(chosen.getAll()).hasSize(1);
  }
}
