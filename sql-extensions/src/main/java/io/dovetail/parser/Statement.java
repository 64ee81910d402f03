package io.dovetail.parser;

import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.DOT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.IDENTIFIER_KW;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LEFT_BRACKET;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LEFT_PAREN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.RIGHT_BRACKET;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.RIGHT_PAREN;

import java.util.List;
import org.antlr.v4.runtime.Token;

/** One statement's tokens, copied to the output from left to right with edits. */
final class Statement {
  private final List<Token> tokens;
  private final List<Token> out;
  private int copied;
  private boolean edited;

  /** The last of the tokens is the semicolon or EOF, which is not copied. */
  Statement(List<Token> tokens, List<Token> out) {
    this.tokens = tokens;
    this.out = out;
  }

  /** The index of the semicolon or EOF. */
  int end() {
    return tokens.size() - 1;
  }

  Token token(int index) {
    return tokens.get(Math.min(index, end()));
  }

  /** A token's type, and EOF from the end on. */
  int type(int index) {
    return index < end() ? Tokens.typeAt(tokens, index) : Token.EOF;
  }

  boolean isDistinctFrom(int index) {
    return Tokens.isDistinctFrom(tokens, index);
  }

  /** The index after a token, or after the whole bracket that it opens. */
  int skip(int index) {
    int depth = 0;
    int at = index;
    do {
      switch (type(at++)) {
        case LEFT_PAREN, LEFT_BRACKET -> depth++;
        case RIGHT_PAREN, RIGHT_BRACKET -> depth--;
        default -> {}
      }
    } while (depth > 0 && at < end());
    return Math.min(at, end());
  }

  /** The index after the table name that starts here. */
  int skipName(int index) {
    int at = index;
    while (true) {
      at = skip(type(at) == IDENTIFIER_KW && type(at + 1) == LEFT_PAREN ? at + 1 : at);
      if (type(at) != DOT) {
        return at;
      }
      at++;
    }
  }

  /** Copies the tokens before {@code from} and drops those up to {@code to}, exclusive. */
  Statement replace(int from, int to) {
    out.addAll(tokens.subList(copied, from));
    copied = to;
    edited = true;
    return this;
  }

  /** Adds keywords or punctuation at the position of a token. */
  Statement add(int at, int... types) {
    MadeToken.add(out, token(at), types);
    return this;
  }

  /** Adds a name or a literal at the position of a token. */
  Statement addText(int at, int type, String text) {
    out.add(MadeToken.withText(type, text, token(at)));
    return this;
  }

  List<Token> tokens(int from, int to) {
    return tokens.subList(from, to);
  }

  void add(Token token) {
    out.add(token);
  }

  /** Copies the rest and closes parentheses after it. */
  void closeParentheses(int count) {
    replace(end(), end());
    for (int i = 0; i < count; i++) {
      out.add(MadeToken.between(RIGHT_PAREN, token(end() - 1), token(end())));
    }
  }

  /** Copies the rest, and tells whether anything was edited. */
  boolean finish() {
    out.addAll(tokens.subList(copied, end()));
    return edited;
  }
}
