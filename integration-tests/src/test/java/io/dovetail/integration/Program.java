package io.dovetail.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/** A program to run as a user would: in its own process, in a directory outside the checkout. */
final class Program {
  private static final int TIMEOUT_MINUTES = 15;

  /** What a finished program left. */
  record Outcome(int status, String out, String err) {
    /** The standard output of a program that must have succeeded. */
    String success() {
      assertThat(status).as("exit status after%n%s%n%s", out, err).isZero();
      return out;
    }
  }

  private final ProcessBuilder builder = new ProcessBuilder();
  private final Path directory;
  private String input = "";

  Program(Path directory, Object executable) {
    this.directory = directory;
    builder.directory(directory.toFile()).command().add(executable.toString());
  }

  Program arguments(Object... arguments) {
    Arrays.stream(arguments).map(Object::toString).forEach(builder.command()::add);
    return this;
  }

  Program environment(String name, Object value) {
    builder.environment().put(name, value.toString());
    return this;
  }

  Program input(String text) {
    input = text;
    return this;
  }

  /** Starts a server, whose output goes to a file. */
  Process start(Path log) throws IOException {
    return builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  Outcome run() throws IOException, InterruptedException {
    Path streams = Files.createTempDirectory(directory, "streams");
    Path in = Files.writeString(streams.resolve("in"), input);
    Path out = streams.resolve("out");
    Path err = streams.resolve("err");
    Process process =
        builder
            .redirectInput(in.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      assertThat(process.waitFor(TIMEOUT_MINUTES, TimeUnit.MINUTES))
          .as("%s ends in time", builder.command().get(0))
          .isTrue();
    } finally {
      stop(process);
    }
    return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
  }

  static void stop(Process process) throws InterruptedException {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().waitFor();
  }
}
