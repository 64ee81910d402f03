package io.dovetail.runtime;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/** The versions that this jar was built for. It loads without Spark and Delta. */
public final class BuildInfo {
  private static final Properties PROPERTIES = readProperties();

  public static final String SPARK_MINOR = PROPERTIES.getProperty("spark.minor", "");
  public static final String DELTA_VERSION = PROPERTIES.getProperty("delta.version", "");
  public static final String DELTA_MINOR =
      DELTA_VERSION.substring(0, DELTA_VERSION.lastIndexOf('.'));

  /** Delta's Maven coordinates, as {@code --packages} takes them. */
  public static final String DELTA_PACKAGE =
      "io.delta:delta-spark_" + SPARK_MINOR + "_2.13:" + DELTA_VERSION;

  private BuildInfo() {}

  private static Properties readProperties() {
    Properties properties = new Properties();
    try (InputStream in = BuildInfo.class.getResourceAsStream("build.properties")) {
      properties.load(requireNonNull(in));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return properties;
  }
}
