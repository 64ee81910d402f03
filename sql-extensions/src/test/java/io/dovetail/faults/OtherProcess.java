package io.dovetail.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.TestSpark;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.Semaphore;
import org.apache.spark.sql.classic.SparkSession;

/** A second JVM with the extension and a heap of 1 GB. It runs the statements that it is sent. */
public final class OtherProcess implements AutoCloseable {
  static final String CLASS_PATH = System.getProperty("java.class.path");

  private static final String DONE = "done";
  private static final String HOLD = "hold";

  private final Process process;
  private final BufferedReader replies;
  private final PrintStream requests;

  /** Starts a JVM on the class path of this one. */
  public static OtherProcess start(String... options) throws IOException {
    return new OtherProcess(CLASS_PATH, List.of(options));
  }

  OtherProcess(String classPath, List<String> options) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(ProcessHandle.current().info().command().orElseThrow());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(argument -> argument.startsWith("--add-opens"))
        .forEach(command::add);
    command.addAll(
        List.of(
            "-Xmx1g", "-Xms512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xlog:disable"));
    // A held task keeps its slot.
    command.add("-Ddovetail.master=local[" + KillPoint.values().length + "]");
    // A killed JVM cannot clear its scratch files away.
    command.add(
        "-Djava.io.tmpdir="
            + Files.createDirectories(Path.of("target", "scratch")).toAbsolutePath());
    command.addAll(options);
    command.addAll(List.of("-cp", classPath, OtherProcess.class.getName()));
    process = new ProcessBuilder(command).redirectErrorStream(true).start();
    replies = process.inputReader(UTF_8);
    requests = new PrintStream(process.getOutputStream(), /* autoFlush= */ true, UTF_8);
  }

  public void run(String statement) {
    assertThat(runUnlessKilled(statement)).as("the process outlived %.200s", statement).isTrue();
  }

  /** Returns false if the process died before it acknowledged the statement. */
  boolean runUnlessKilled(String statement) {
    requests.println(statement);
    StringJoiner output = new StringJoiner("\n");
    try {
      for (String line = replies.readLine(); line != null; line = replies.readLine()) {
        if (line.equals(DONE)) {
          return true;
        }
        output.add(line);
      }
      assertThat(process.waitFor()).as("exit status after%n%s", output).isNotEqualTo(1);
      return false;
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(output.toString(), e);
    }
  }

  /** Returns once a write to the table in a folder stands at the point, never to go on. */
  void hold(KillPoint point, Path directory) {
    run(HOLD + "\t" + point + "\t" + directory);
  }

  /** Lets {@code main} return after the next statement, without stopping Spark. */
  int exitAfter(String statement) throws InterruptedException {
    requests.println(statement);
    requests.close();
    return process.waitFor();
  }

  /** Sends SIGKILL, and waits for the end. */
  void kill() {
    // Process.destroyForcibly would also discard replies that have not been read yet.
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  @Override
  public void close() {
    kill();
  }

  public static void main(String[] args) throws IOException {
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    SparkSession spark = TestSpark.session();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] words = line.split("\t");
      if (words[0].equals(HOLD)) {
        new Thread(
                () -> {
                  KillPoint.valueOf(words[1])
                      .reach(spark, Path.of(words[2]), OtherProcess::standStill);
                  throw new AssertionError("The write never came to " + words[1]);
                })
            .start();
      } else {
        spark.sql(line).collectAsList();
        System.out.println(DONE);
      }
    }
  }

  private static void standStill() {
    System.out.println(DONE);
    new Semaphore(0).acquireUninterruptibly();
  }
}
