package io.dovetail;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table that a release wrote opens, whole, in this one. */
class ReleasedTablesTest extends SqlTest {
  @Test
  void formatOne(@TempDir Path directory) throws Exception {
    FileUtils.copyDirectory(
        new File(getClass().getResource("/tables/format-1").toURI()), directory.toFile());
    run("CREATE TABLE t USING delta LOCATION '" + directory + "'");
    assertThat(table("t").foreignFiles()).isEmpty();
    assertThat(table("t").rows()).hasSize(199);
    assertRows("SELECT * FROM t WHERE id = 7 AND site = 's1'").containsExactly("7 | s1 | 700 | 2");
    assertRows("PUT INTO t VALUES (7, 's1', 0, 1), (8, 's2', 0, 1), (9, 's0', 9, 1)")
        .containsExactly("2 | 1 | 1");
    assertThat(table("t").rows()).hasSize(200);
    assertRows("SELECT sum(qty) FROM t").containsExactly("20585");
    List<String> rows = table("t").rows();
    run("OPTIMIZE t FULL");
    assertThat(table("t").rows()).containsExactlyInAnyOrderElementsOf(rows);
  }
}
