package io.dovetail.integration;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What the build has made, at the places that Maven passes in. */
final class Packaged {
  static final Path ROOT = Path.of(System.getProperty("dovetail.root"));
  static final String VERSION = System.getProperty("dovetail.version");
  static final String SPARK_MINOR = System.getProperty("spark.minor");
  static final String ARTIFACT = getArtifact(SPARK_MINOR);
  static final Path JAR = locateJar(SPARK_MINOR);

  /** Starts a short-lived JVM sooner. */
  static final String QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private Packaged() {}

  /** The jars of Spark and Delta, joined for {@code java -cp}. */
  static String classpath() throws IOException {
    return readClasspath(SPARK_MINOR);
  }

  static String readClasspath(String sparkMinor) throws IOException {
    return Files.readString(ROOT.resolve("bundle/target/classpath-" + sparkMinor)).strip();
  }

  static Path locateJar(String sparkMinor) {
    return ROOT.resolve("bundle/target/" + getArtifact(sparkMinor) + "-" + VERSION + ".jar");
  }

  private static String getArtifact(String sparkMinor) {
    return "dovetail-spark_" + sparkMinor + "_2.13";
  }

  /** The JVM that runs the tests, with the options that Spark's launcher would pass. */
  static Program createJvm(Path directory, String classpath, String mainClass) {
    return new Program(directory, Path.of(System.getProperty("java.home"), "bin", "java"))
        .environment("SPARK_LOCAL_IP", "127.0.0.1")
        .arguments("@" + ROOT.resolve("config/spark-jvm.args"))
        .arguments((Object[]) QUICK_JVM.split(" "))
        .arguments("-cp", classpath, mainClass);
  }

  static Path example(String name) {
    return ROOT.resolve("examples").resolve(name);
  }
}
