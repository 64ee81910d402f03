package io.dovetail.runner;

import io.dovetail.parser.ScriptSplitter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Runs a SQL script, on an embedded Spark or under {@code spark-submit}, and prints each result.
 */
public final class ScriptRunner {
  private static final int STATEMENT_FAILED = 1;
  private static final int CANNOT_START = 2;

  private final PrintStream out = utf8(FileDescriptor.out);
  private final PrintStream err = utf8(FileDescriptor.err);

  private ScriptRunner() {}

  /** Exits with 0, with 1 if a statement fails, or with 2 if the script cannot be started. */
  public static void main(String[] args) {
    int status = new ScriptRunner().run(List.of(args));
    // A cluster manager takes any explicit exit for a failure.
    if (status != 0) {
      System.exit(status);
    }
  }

  private int run(List<String> args) {
    if (args.contains("--help") || args.contains("-h")) {
      out.print(Arguments.USAGE);
      return 0;
    }
    try {
      Arguments arguments = Arguments.parse(args);
      Script script = read(arguments.script());
      try (RunnerSession session = RunnerSession.start(arguments)) {
        return run(script, session, arguments);
      }
    } catch (UsageException e) {
      err.println(e.getMessage());
    } catch (Exception e) {
      err.println("Cannot run the script: " + Failures.message(e));
    }
    return CANNOT_START;
  }

  private int run(Script script, RunnerSession session, Arguments arguments) throws IOException {
    Progress progress = new Progress(session.spark().sparkContext(), err);
    for (ScriptSplitter.Piece statement : script.statements()) {
      out.println("> " + statement.text().replace("\n", "\n  "));
      long start = System.nanoTime();
      String table;
      try {
        table = progress.during(() -> result(session.spark().sql(statement.text()), arguments));
      } catch (Exception | StackOverflowError | OutOfMemoryError e) {
        err.print(Failures.describe(e, script, statement));
        if (arguments.verbose()) {
          e.printStackTrace(err);
        }
        return STATEMENT_FAILED;
      } finally {
        session.saveCatalog();
      }
      out.printf(Locale.ROOT, "%s(%.2f s)%n%n", table, (System.nanoTime() - start) / 1e9);
    }
    return 0;
  }

  private static String result(Dataset<Row> rows, Arguments arguments) {
    if (rows.schema().isEmpty()) {
      return "OK ";
    }
    String table =
        ((org.apache.spark.sql.classic.Dataset<Row>) rows)
            .showString(arguments.maxRows(), /* truncate= */ 0, /* vertical= */ false);
    return table.strip() + "\n";
  }

  private Script read(Optional<Path> file) {
    String name = file.map(Path::toString).orElse("<stdin>");
    if (file.isEmpty() && Boolean.getBoolean("dovetail.terminal.stdin")) {
      err.println("Reading SQL from standard input. End it with Ctrl-D.");
    }
    try {
      byte[] bytes = file.isPresent() ? Files.readAllBytes(file.get()) : System.in.readAllBytes();
      return Script.of(
          name, StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
    } catch (CharacterCodingException e) {
      throw UsageException.notUtf8(name);
    } catch (IOException e) {
      throw UsageException.unreadableScript(name, e);
    }
  }

  private static PrintStream utf8(FileDescriptor stream) {
    return new PrintStream(
        new FileOutputStream(stream), /* autoFlush= */ true, StandardCharsets.UTF_8);
  }
}
