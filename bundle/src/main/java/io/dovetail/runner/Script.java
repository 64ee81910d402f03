package io.dovetail.runner;

import io.dovetail.parser.ScriptSplitter;
import java.util.List;

/**
 * The text of a script, with plain line ends and no byte-order mark.
 *
 * @param name for messages
 */
record Script(String name, String text) {
  /** Lines count from 1 and columns from 0, as in Spark. */
  record Position(int line, int column) {}

  static Script of(String name, String text) {
    return new Script(name, text.replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n"));
  }

  List<ScriptSplitter.Piece> statements() {
    return ScriptSplitter.split(text);
  }

  /** Turns a position within a statement into one within the script. */
  static Position position(ScriptSplitter.Piece statement, Position within) {
    return new Position(
        statement.line() + within.line() - 1,
        within.column() + (within.line() == 1 ? statement.column() : 0));
  }

  String line(int number) {
    return text.lines().skip(number - 1L).findFirst().orElse("");
  }
}
