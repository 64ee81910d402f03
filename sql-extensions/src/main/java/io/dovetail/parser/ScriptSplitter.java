package io.dovetail.parser;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;

/**
 * Cuts a script into statements at its semicolons, except those in strings, names, comments and
 * {@code BEGIN ... END} blocks. It refuses nothing: what is malformed is left for the parser.
 */
public final class ScriptSplitter {
  private static final Set<Integer> BEFORE_STATEMENT =
      Set.of(
          SqlBaseLexer.SEMICOLON,
          SqlBaseLexer.BEGIN,
          SqlBaseLexer.ATOMIC,
          SqlBaseLexer.COLON,
          SqlBaseLexer.THEN,
          SqlBaseLexer.ELSE,
          SqlBaseLexer.DO,
          SqlBaseLexer.LOOP,
          SqlBaseLexer.REPEAT);
  private static final Set<Integer> AFTER_END_OF_OTHER_BLOCK =
      Set.of(
          SqlBaseLexer.IF,
          SqlBaseLexer.CASE,
          SqlBaseLexer.WHILE,
          SqlBaseLexer.LOOP,
          SqlBaseLexer.REPEAT,
          SqlBaseLexer.FOR);
  private static final int NOT_A_CALL = -1;

  /**
   * A statement without its semicolon and the comments around it.
   *
   * @param line where it starts, from 1
   * @param column in code points, from 0
   */
  public record Piece(String text, int line, int column) {}

  private final SymbolLexer lexer;

  /** For each open bracket, the argument that a join function has reached. */
  private final Deque<Integer> arguments = new ArrayDeque<>();

  /** The brackets that are open within a join function's keys. */
  private int keyBrackets;

  private ScriptSplitter(String script) {
    lexer = new SymbolLexer(script);
  }

  public static List<Piece> split(String script) {
    return new ScriptSplitter(script).pieces();
  }

  private List<Piece> pieces() {
    List<Piece> pieces = new ArrayList<>();
    for (Token first = lexer.next(); first.getType() != Token.EOF; first = lexer.next()) {
      if (first.getType() != SqlBaseLexer.SEMICOLON) {
        pieces.add(piece(first, lastToken(first)));
      }
    }
    lexer.unclosedComment().ifPresent(comment -> pieces.add(piece(comment, comment)));
    return pieces;
  }

  /** Reads to the end of the statement that a token starts. */
  private Token lastToken(Token first) {
    int blocks = first.getType() == SqlBaseLexer.BEGIN ? 1 : 0;
    boolean inHandler = false;
    Token opener = first;
    Token last = first;
    track(first, first);
    while (true) {
      Token token = inKeys() ? lexer.nextKey() : lexer.next();
      int type = token.getType();
      track(token, last);
      if (type == Token.EOF || (type == SqlBaseLexer.SEMICOLON && blocks == 0)) {
        return last;
      }
      if (blocks > 0 && arguments.isEmpty()) {
        if (type == SqlBaseLexer.BEGIN && (inHandler || opensBlock(last))) {
          blocks++;
          opener = token;
        } else if (type == SqlBaseLexer.END && (last.equals(opener) || closesBlock(last))) {
          blocks--;
        }
        inHandler =
            type == SqlBaseLexer.HANDLER
                || (inHandler && !BEFORE_STATEMENT.contains(type) && type != SqlBaseLexer.SELECT);
      }
      last = token;
    }
  }

  /** BEGIN and END are not reserved, so a column may have either name. */
  private boolean opensBlock(Token before) {
    Token after = lexer.peek();
    return BEFORE_STATEMENT.contains(before.getType())
        && switch (after.getType()) {
          case SqlBaseLexer.WHEN, SqlBaseLexer.ELSE -> false;
          case SqlBaseLexer.END ->
              before.getType() != SqlBaseLexer.THEN && before.getType() != SqlBaseLexer.ELSE;
          case SqlBaseLexer.LEFT_PAREN, SqlBaseLexer.BACKQUOTED_IDENTIFIER -> true;
          default -> Character.isLetter(after.getText().charAt(0));
        };
  }

  private boolean closesBlock(Token before) {
    return before.getType() == SqlBaseLexer.SEMICOLON
        && !AFTER_END_OF_OTHER_BLOCK.contains(lexer.peek().getType());
  }

  private boolean inKeys() {
    return !arguments.isEmpty() && JoinCall.isKeyArgument(arguments.peek());
  }

  private void track(Token token, Token before) {
    switch (token.getType()) {
      case SqlBaseLexer.LEFT_PAREN, SqlBaseLexer.LEFT_BRACKET -> {
        if (inKeys()) {
          keyBrackets++;
        } else {
          arguments.push(JoinCall.isFunctionName(before.getText()) ? 0 : NOT_A_CALL);
        }
      }
      case SqlBaseLexer.RIGHT_PAREN, SqlBaseLexer.RIGHT_BRACKET -> {
        if (keyBrackets > 0) {
          keyBrackets--;
        } else {
          arguments.poll();
        }
      }
      case SqlBaseLexer.COMMA -> {
        if (keyBrackets == 0 && !arguments.isEmpty() && arguments.peek() != NOT_A_CALL) {
          arguments.push(arguments.pop() + 1);
        }
      }
      case SqlBaseLexer.SEMICOLON -> {
        arguments.clear();
        keyBrackets = 0;
      }
      default -> {}
    }
  }

  private Piece piece(Token first, Token last) {
    Interval extent = Interval.of(first.getStartIndex(), last.getStopIndex());
    return new Piece(
        lexer.getInputStream().getText(extent), first.getLine(), first.getCharPositionInLine());
  }
}
