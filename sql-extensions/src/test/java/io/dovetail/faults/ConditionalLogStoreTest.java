package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dovetail.faults.MockS3FileSystem.Fault;
import io.dovetail.log.ConditionalLogStore;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The log store's handling of each response of a server, without a Spark session. */
class ConditionalLogStoreTest {
  private final Configuration conf = new Configuration();
  private final ConditionalLogStore store = new ConditionalLogStore(conf);

  @TempDir java.nio.file.Path directory;
  private Path logDirectory;
  private MockS3FileSystem fileSystem;

  @BeforeEach
  void openConformingBucket() throws IOException {
    conf.set(MockS3FileSystem.SETTING, MockS3FileSystem.class.getName());
    openBucket("conforming");
  }

  @Test
  void rejectsASecondEntryOfAVersionUnlessOverwriting() throws IOException {
    writeEntry("0", "first", "键");

    assertThatThrownBy(() -> writeEntry("0", "first"))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(directory.resolve("0")).usingCharset("UTF-8").hasContent("first\n键\n");

    store.write(
        new Path(logDirectory, "0"), List.of("new").iterator(), /* overwrite= */ true, conf);
    assertThat(directory.resolve("0")).hasContent("new\n");
  }

  @Test
  void probesOnceAndDeletesTheProbeObject() throws IOException {
    writeEntry("0", "a");
    writeEntry("1", "b");

    assertThat(fileSystem.uploadCount).hasValue(2 + 2);
    assertThat(directory.toFile().list()).containsExactlyInAnyOrder("0", "1");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void doesNotCacheAProbeThatFailed(int successfulUploads) throws IOException {
    fileSystem.faults.addAll(Collections.nCopies(successfulUploads, Fault.NONE));
    fileSystem.faults.add(Fault.UNAVAILABLE);
    assertThatThrownBy(() -> writeEntry("0", "a"))
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(FileAlreadyExistsException.class);
    fileSystem.uploadCount.set(0);

    writeEntry("0", "a");

    assertThat(fileSystem.uploadCount).hasValue(2 + 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 5 << 20})
  void acceptsItsOwnEntryAfterALostResponse(int lineLength) throws IOException {
    injectAfterProbe(List.of(Fault.LOST_RESPONSE));

    writeEntry("1", "x".repeat(lineLength));

    assertThat(directory.resolve("1")).hasSize(lineLength + 1);
  }

  @Test
  void reportsNoConflictIfTheEntryCannotBeReadBack() throws IOException {
    injectAfterProbe(List.of(Fault.LOST_RESPONSE_AND_READ_FAILURE));

    assertThatThrownBy(() -> writeEntry("1", "b")).hasMessage("HTTP 503");
  }

  @Test
  void retriesAfterAConflictResponse() throws IOException {
    injectAfterProbe(List.of(Fault.CONFLICT, Fault.CONFLICT));

    writeEntry("1", "b");

    assertThat(directory.resolve("1")).hasContent("b\n");
  }

  @Test
  void limitsRetriesAfterConflictResponses() throws IOException {
    injectAfterProbe(Collections.nCopies(100, Fault.CONFLICT));

    assertThatThrownBy(() -> writeEntry("1", "b")).hasMessage("HTTP 409");
    assertThat(directory.resolve("1")).doesNotExist();
  }

  @Test
  void publishesNothingIfTheIteratorFails() {
    Iterator<String> lines =
        Stream.of("1", "x").map(text -> String.valueOf(Integer.parseInt(text))).iterator();

    assertThatThrownBy(
            () -> store.write(new Path(logDirectory, "0"), lines, /* overwrite= */ false, conf))
        .isInstanceOf(NumberFormatException.class);
    assertThat(directory).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"no-capability", "ignores-condition", "not-implemented"})
  void behavesAsDeltasDefaultWithoutConditionalCreates(String behaviour) throws IOException {
    openBucket(behaviour);
    writeEntry("0", "a");

    assertThatThrownBy(() -> writeEntry("0", "b")).isInstanceOf(FileAlreadyExistsException.class);
    assertThat(directory.resolve("0")).hasContent("a\n");
    assertThat(directory.toFile().list()).containsExactly("0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "spark."})
  void installsOnlyWhereTheUserNamedNoStore(String prefix) {
    SparkConf byScheme =
        new SparkConf(/* loadDefaults= */ false).set(prefix + "delta.logStore.s3a.impl", "Other");
    SparkConf byClass =
        new SparkConf(/* loadDefaults= */ false).set(prefix + "delta.logStore.class", "Other");

    ConditionalLogStore.install(byScheme);
    ConditionalLogStore.install(byClass);

    assertThat(byScheme.getAll())
        .extracting(setting -> setting._1() + "=" + setting._2())
        .containsExactlyInAnyOrder(
            prefix + "delta.logStore.s3a.impl=Other",
            "spark.delta.logStore.s3.impl=" + ConditionalLogStore.class.getName(),
            "spark.delta.logStore.s3n.impl=" + ConditionalLogStore.class.getName());
    assertThat(byClass.getAll()).hasSize(1);
  }

  /** The bucket's name is unique, because the JVM caches the result of its probe. */
  private void openBucket(String behaviour) throws IOException {
    logDirectory = new Path("s3n://" + behaviour + "-" + UUID.randomUUID() + directory);
    fileSystem = (MockS3FileSystem) logDirectory.getFileSystem(conf);
  }

  private void injectAfterProbe(List<Fault> faults) throws IOException {
    writeEntry("0", "a");
    fileSystem.faults.addAll(faults);
  }

  private void writeEntry(String name, String... lines) throws IOException {
    store.write(
        new Path(logDirectory, name), List.of(lines).iterator(), /* overwrite= */ false, conf);
  }
}
