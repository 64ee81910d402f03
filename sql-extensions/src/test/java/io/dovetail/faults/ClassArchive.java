package io.dovetail.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/**
 * An archive of the classes that a write loads, with which an {@link OtherProcess} starts sooner.
 */
record ClassArchive(String classPath, Path file) {
  /** Makes the archive from a run of some statements. */
  static ClassArchive of(Path directory, List<String> statements)
      throws IOException, InterruptedException {
    String classPath = jarsOnly(directory);
    Path archive = directory.resolve("classes.jsa");
    try (OtherProcess first =
        new OtherProcess(classPath, List.of("-XX:ArchiveClassesAtExit=" + archive))) {
      statements.forEach(first::run);
      assertThat(first.exitAfter("SELECT 1")).isZero();
    }
    return new ClassArchive(classPath, archive);
  }

  OtherProcess startProcess() throws IOException {
    return new OtherProcess(classPath, List.of("-XX:SharedArchiveFile=" + file));
  }

  /** The JVM does not archive classes from folders. */
  private static String jarsOnly(Path directory) {
    List<String> jars = new ArrayList<>();
    for (String entry : OtherProcess.CLASS_PATH.split(File.pathSeparator)) {
      String jar = entry;
      if (new File(entry).isDirectory()) {
        jar = directory.resolve(jars.size() + ".jar").toString();
        assertThat(
                ToolProvider.findFirst("jar")
                    .orElseThrow()
                    .run(System.out, System.err, "cf", jar, "-C", entry, "."))
            .isZero();
      }
      jars.add(jar);
    }
    return String.join(File.pathSeparator, jars);
  }
}
