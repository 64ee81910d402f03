package io.dovetail;

import static io.dovetail.runtime.BuildInfo.DELTA_MINOR;
import static io.dovetail.runtime.BuildInfo.DELTA_PACKAGE;
import static io.dovetail.runtime.BuildInfo.SPARK_MINOR;

import org.apache.spark.SparkBuildInfo;

/**
 * Checks that the jar can work where it is loaded. This class names no class of Delta's and nothing
 * that differs between Spark versions, so that it loads anywhere.
 */
final class Requirements {

  /** Delta's Scala package object, which has the version even in a jar without Delta's manifest. */
  private static final String DELTA_VERSION_CLASS = "io.delta.package";

  private Requirements() {}

  static void check() {
    check(SparkBuildInfo.spark_version(), Requirements.class.getClassLoader());
  }

  static void check(String sparkVersion, ClassLoader loader) {
    if (!sparkVersion.startsWith(SPARK_MINOR + ".")) {
      throw new IllegalStateException(
          "This Dovetail jar is built for Spark %s, but Spark %s is running. Use Spark %s.x, or the Dovetail jar for the running version."
              .formatted(SPARK_MINOR, sparkVersion, SPARK_MINOR));
    }
    String deltaVersion = readDeltaVersion(loader);
    if (!deltaVersion.startsWith(DELTA_MINOR + ".")) {
      throw new IllegalStateException(
          "This Dovetail jar is built for Delta Lake %s, but Delta Lake %s is on the classpath. Replace it with --packages %s."
              .formatted(DELTA_MINOR, deltaVersion, DELTA_PACKAGE));
    }
  }

  private static String readDeltaVersion(ClassLoader loader) {
    try {
      Class<?> versionClass = Class.forName(DELTA_VERSION_CLASS, /* initialize= */ true, loader);
      return String.valueOf(versionClass.getMethod("VERSION").invoke(null));
    } catch (ReflectiveOperationException e) {
      // Spark would log a ClassNotFoundException and go on without the extension.
      throw new IllegalStateException(
          "Dovetail needs Delta Lake %s, which is not on the classpath. Add --packages %s, or put Delta's jars beside Dovetail's."
              .formatted(DELTA_MINOR, DELTA_PACKAGE),
          e);
    }
  }
}
