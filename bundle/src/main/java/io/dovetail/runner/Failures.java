package io.dovetail.runner;

import io.dovetail.compat.Scala;
import io.dovetail.parser.ScriptSplitter;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.trees.SQLQueryContext;
import scala.Option;

/** Words a failure for the user: its place in the script and its message, with no stack or plan. */
final class Failures {
  private static final int MAX_QUOTED = 200;

  private Failures() {}

  /** As a compiler does: {@code file:line:column: message}, and the line itself. */
  static String describe(Throwable failure, Script script, ScriptSplitter.Piece statement) {
    Script.Position position = Script.position(statement, position(cause(failure)));
    String line = script.line(position.line());
    return String.format(
        "%s:%d:%d: %s%n  %s%n",
        script.name(),
        position.line(),
        position.column() + 1,
        message(failure),
        line.length() > MAX_QUOTED ? line.substring(0, MAX_QUOTED) + " ..." : line);
  }

  static String message(Throwable failure) {
    Throwable cause = cause(failure);
    if (cause instanceof AnalysisException analysis) {
      return analysis.message().strip();
    }
    if (cause instanceof SparkThrowable) {
      // Spark appends an excerpt whose line numbers count from the statement, not the script.
      return String.valueOf(cause.getMessage()).split("\n== SQL|\n\tat ", 2)[0].strip();
    }
    if (cause instanceof OutOfMemoryError) {
      return "Out of memory. Give the JVM more, as with DOVETAIL_JAVA_OPTS=-Xmx8g.";
    }
    if (cause instanceof StackOverflowError) {
      return "The statement is nested too deeply. Split it, or set DOVETAIL_JAVA_OPTS=-Xss64m.";
    }
    return cause.toString();
  }

  /** The innermost error that Spark has a name for, else the innermost of all. */
  private static Throwable cause(Throwable failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .filter(error -> error instanceof SparkThrowable named && named.getCondition() != null)
        .reduce((outer, inner) -> inner)
        .orElseGet(() -> ExceptionUtils.getRootCause(failure));
  }

  /** The position within the statement. An error inside a view or a function has none there. */
  private static Script.Position position(Throwable cause) {
    Option<Object> line = Scala.none();
    Option<Object> column = Scala.none();
    QueryContext[] contexts =
        cause instanceof SparkThrowable named ? named.getQueryContext() : new QueryContext[0];
    if (contexts.length > 0 && contexts[0] instanceof SQLQueryContext context) {
      if (context.objectType().isEmpty()) {
        line = context.line();
        column = context.startPosition();
      }
    } else if (cause instanceof AnalysisException analysis) {
      line = analysis.line();
      column = analysis.startPosition();
    }
    return line.isDefined() && column.isDefined()
        ? new Script.Position((Integer) line.get(), (Integer) column.get())
        : new Script.Position(1, 0);
  }
}
