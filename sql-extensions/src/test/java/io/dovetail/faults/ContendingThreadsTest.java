package io.dovetail.faults;

import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ContendingThreadsTest extends DirectoryTest {
  @Test
  void fourThreadsLoseNoWriteAndReadersSeeWholeCommits() throws Exception {
    Path table = create("t", ", buckets '2'", Contention.FIRST_ROWS);
    new Contention(spark, name(table))
        .runFairly(
            "four threads",
            Stream.generate(spark::newSession)
                .limit(4)
                .<Consumer<String>>map(own -> own::sql)
                .toList());
    check(table);
  }
}
