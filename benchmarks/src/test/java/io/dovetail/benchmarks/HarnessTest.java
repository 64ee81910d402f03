package io.dovetail.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HarnessTest {
  @TempDir Path work;

  @Test
  void aBatchDrawsEachKeyOnce() {
    for (long bound : new long[] {1, 1000, 1024, 1025}) {
      assertThat(LongStream.range(0, bound).map(i -> Data.pick(i, 7, bound)).sorted().toArray())
          .isEqualTo(LongStream.range(0, bound).toArray());
    }
    long existing =
        LongStream.range(0, 10_000).filter(i -> Data.pick(i, 7, 25_000_000) < 20_000_000).count();
    assertThat(existing).isBetween(7800L, 8200L);
  }

  @Test
  void theReportComparesWithTheBestPeerAndNamesADisagreement() throws IOException {
    Options options = Options.parse(List.of("--rows", "2k", "--work", work.toString()));
    Files.createDirectories(options.results());
    write(options, Engine.DOVETAIL, "same", 1, 3);
    write(options, Engine.DELTA, "same", 20, 20);
    write(options, Engine.PAIMON, "other", 4, 8);

    Report report = Report.read(options);
    assertThat(report.markdown()).contains("| `put_45k` | **2.0** | 20.0 | 6.0 | 3.0x |");
    assertThat(report.disagreements()).containsExactly("rows");
    assertThat(Chart.svg(report)).contains("put_45k: 3.0x");
  }

  private static void write(Options options, Engine engine, String checksum, double... seconds)
      throws IOException {
    try (ResultFile file = new ResultFile(options.results(engine))) {
      file.times("put_45k", seconds);
      file.checksum("rows", checksum);
    }
  }
}
