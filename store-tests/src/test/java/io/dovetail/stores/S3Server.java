package io.dovetail.stores;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.s3a.S3AFileSystem;

/** A SeaweedFS process on loopback, from the environment in {@code -Dstore.environment}. */
final class S3Server implements AutoCloseable {
  /** The system property that {@code core-site.xml} reads. */
  static final String PORT_PROPERTY = "dovetail.s3.port";

  private static final Duration START_TIMEOUT = Duration.ofMinutes(2);
  private static final String IDENTITIES =
      """
      {"identities": [{
        "name": "test",
        "credentials": [{"accessKey": "dummy-access-key", "secretKey": "dummy-secret-key"}],
        "actions": ["Admin", "Read", "Write", "List"]
      }]}
      """;

  private final Process process;
  private final Path log;
  private final int port;

  /** Starts the server, and points this JVM's S3A clients at it. */
  S3Server(Path directory) throws IOException {
    Map<String, Integer> ports = allocatePorts();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("store.environment"), "bin", "weed").toString());
    command.addAll(
        List.of(
            "server",
            "-dir=" + directory,
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
            "-master.volumeSizeLimitMB=256",
            "-volume.max=64",
            "-filer.localSocket=filer.sock",
            "-s3",
            "-s3.localSocket=s3.sock",
            "-s3.port.iceberg=0",
            "-s3.config=" + Files.writeString(directory.resolve("identities.json"), IDENTITIES)));
    ports.forEach((option, number) -> command.add("-" + option + "=" + number));
    log = directory.resolve("server.log");
    port = ports.get("s3.port");
    process =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    System.setProperty(PORT_PROPERTY, Integer.toString(port));
  }

  /** Waits until the server listens, and creates the bucket. */
  void createBucket(String name) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(START_TIMEOUT);
    while (!isListening()) {
      assertThat(process.isAlive() && Instant.now().isBefore(deadline))
          .as("server start, with the log%n%s", Files.readString(log))
          .isTrue();
      Thread.sleep(100);
    }
    var root = new org.apache.hadoop.fs.Path("s3a://" + name + "/");
    ((S3AFileSystem) root.getFileSystem(new Configuration()))
        .getS3AInternals()
        .getAmazonS3Client("create a bucket")
        .createBucket(request -> request.bucket(name));
  }

  private boolean isListening() {
    try (var _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  /** A distinct free port for each option that takes one. */
  private static Map<String, Integer> allocatePorts() throws IOException {
    Map<String, Integer> ports = new LinkedHashMap<>();
    List<ServerSocket> sockets = new ArrayList<>();
    try {
      for (String service : List.of("master", "volume", "filer", "s3")) {
        for (String suffix : List.of(".port", ".port.grpc")) {
          sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
          ports.put(service + suffix, sockets.getLast().getLocalPort());
        }
      }
    } finally {
      for (ServerSocket socket : sockets) {
        socket.close();
      }
    }
    return ports;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
