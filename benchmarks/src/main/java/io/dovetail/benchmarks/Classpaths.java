package io.dovetail.benchmarks;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The class path of each engine's JVM. A peer's jars are fetched the first time it runs. */
final class Classpaths {
  private Classpaths() {}

  /** The checkout, as the launch script names it. */
  static Path root() {
    return Path.of(System.getProperty("dovetail.root", "."));
  }

  /** The harness, Spark, Delta and the data generators. */
  static String withoutDovetail() {
    return System.getProperty("java.class.path");
  }

  static String of(Engine engine, Path work) throws IOException, InterruptedException {
    return switch (engine) {
      case DOVETAIL -> System.getProperty("dovetail.jar") + File.pathSeparator + withoutDovetail();
      case DELTA -> withoutDovetail();
      case ICEBERG, PAIMON ->
          System.getProperty("dovetail.harness") + File.pathSeparator + peer(engine, work);
    };
  }

  private static String peer(Engine engine, Path work) throws IOException, InterruptedException {
    Path pom = root().resolve("benchmarks/peers/pom.xml");
    Path file = work.resolve(engine.label() + ".classpath");
    if (!Files.exists(file)
        || Files.getLastModifiedTime(file).compareTo(Files.getLastModifiedTime(pom)) < 0) {
      Files.deleteIfExists(file);
      List<String> command =
          List.of(
              "mvn",
              "-B",
              "-q",
              "-f",
              pom.toString(),
              "-P" + engine.label(),
              "dependency:build-classpath",
              "-Dmdep.outputFile=" + file);
      if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
        throw new IOException("Maven could not fetch the jars of " + engine.label());
      }
    }
    return Files.readString(file).strip();
  }
}
