package io.dovetail.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds command lines of the Spark distribution in {@code -Dspark.environment}. */
record Distribution(Path directory) {
  static final Path BIN = Path.of(System.getProperty("spark.environment", ""), "bin");

  private static final int START_TIMEOUT_SECONDS = 180;

  /** A running Connect server on loopback. */
  record ConnectServer(Process process, int port) implements AutoCloseable {
    String getUrl() {
      return "sc://127.0.0.1:" + port;
    }

    @Override
    public void close() throws InterruptedException {
      Program.stop(process);
    }
  }

  /** A launcher with Dovetail's settings, Delta's jars and {@code jars}. */
  Program createLauncherWithJars(String launcher, Path... jars) throws IOException {
    String paths = Stream.of(jars).map(Path::toString).collect(Collectors.joining(","));
    return createConfiguredLauncher(launcher).arguments("--jars", paths + "," + getDeltaJars());
  }

  /** A launcher with Dovetail's settings. */
  Program createConfiguredLauncher(String launcher) {
    return createLauncher(launcher)
        .arguments("--conf", "spark.sql.extensions=io.dovetail.DovetailExtensions")
        .arguments(
            "--conf",
            "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog");
  }

  Program createLauncher(String launcher) {
    return createProgram(launcher)
        .arguments("--master", "local[2]", "--driver-java-options", Packaged.QUICK_JVM)
        .arguments("--conf", "spark.ui.enabled=false")
        .arguments("--conf", "spark.sql.shuffle.partitions=2")
        .arguments("--conf", "spark.databricks.delta.snapshotPartitions=1");
  }

  Program createProgram(String name) {
    return new Program(directory, BIN.resolve(name))
        .environment("PATH", BIN + File.pathSeparator + System.getenv("PATH"))
        .environment("JAVA_HOME", BIN.resolveSibling("lib/jvm"))
        .environment("SPARK_LOCAL_IP", "127.0.0.1");
  }

  /** Returns once the server accepts connections. */
  ConnectServer startConnectServer(Path... jars) throws IOException, InterruptedException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Path log = directory.resolve("server.log");
    Process process =
        createLauncherWithJars("spark-submit", jars)
            .arguments("--conf", "spark.connect.grpc.binding.address=127.0.0.1")
            .arguments("--conf", "spark.connect.grpc.binding.port=" + port)
            .arguments("--class", "org.apache.spark.sql.connect.service.SparkConnectServer")
            .arguments("spark-internal")
            .start(log);
    try {
      for (int seconds = 0; !Files.readString(log).contains("server started"); seconds++) {
        assertThat(process.isAlive() && seconds < START_TIMEOUT_SECONDS)
            .as(Files.readString(log))
            .isTrue();
        Thread.sleep(1000);
      }
    } catch (IOException | InterruptedException | AssertionError e) {
      Program.stop(process);
      throw e;
    }
    return new ConnectServer(process, port);
  }

  static String getDeltaJars() throws IOException {
    return Arrays.stream(Packaged.classpath().split(File.pathSeparator))
        .filter(file -> file.contains("/io/delta/") || file.contains("/io/unitycatalog/"))
        .collect(Collectors.joining(","));
  }

  /** Runs a tool of this JVM's JDK, such as {@code jar}. */
  static void runJdkTool(String name, String... arguments) {
    ToolProvider tool = ToolProvider.findFirst(name).orElseThrow();
    assertThat(tool.run(System.out, System.err, arguments)).isZero();
  }
}
