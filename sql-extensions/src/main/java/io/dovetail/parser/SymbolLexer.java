package io.dovetail.parser;

import java.util.Optional;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.UpperCaseCharStream;
import org.jspecify.annotations.Nullable;

/**
 * Spark's lexer, which on request also reads DolphinDB's symbols: names that start with a backtick
 * and have no closing one. It skips blanks and comments.
 */
final class SymbolLexer extends SqlBaseLexer {
  /** The type of a symbol. Its text is the bare name. */
  static final int SYMBOL = Short.MAX_VALUE;

  private @Nullable Token peeked;
  private @Nullable Token lastSkipped;

  SymbolLexer(String text) {
    super(new UpperCaseCharStream(CharStreams.fromString(text)));
    removeErrorListeners();
  }

  Token next() {
    Token token = peek();
    peeked = null;
    return token;
  }

  Token peek() {
    while (peeked == null) {
      peeked = visible(nextToken());
    }
    return peeked;
  }

  /** The next token, where a join key is expected. It must not have been peeked at. */
  Token nextKey() {
    Token token = null;
    while (token == null) {
      token = symbol();
      if (token == null) {
        token = visible(nextToken());
      }
    }
    return token;
  }

  /** The comment that ran to the end of the text, if there was one. */
  Optional<Token> unclosedComment() {
    return has_unclosed_bracketed_comment ? Optional.ofNullable(lastSkipped) : Optional.empty();
  }

  private @Nullable Token visible(Token token) {
    if (token.getChannel() == Token.DEFAULT_CHANNEL) {
      return token;
    }
    lastSkipped = token;
    return null;
  }

  /** Reads a symbol, or a bare name outside ASCII, which Spark would want in backticks. */
  private @Nullable Token symbol() {
    int first = _input.LA(1) == '`' ? 2 : 1;
    int after = first;
    boolean ascii = true;
    while (isNamePart(_input.LA(after))) {
      ascii &= _input.LA(after++) < 0x80;
    }
    if (after == first || (first == 1 && ascii)) {
      return null;
    }
    if (first == 2 && _input.LA(after) == '`' && endsSymbol(after + 1)) {
      return take(first, after, after);
    }
    return first == 1 || endsSymbol(after) ? take(first, after, after - 1) : null;
  }

  /** Whether what follows a name shows that it is complete without a closing backtick. */
  private boolean endsSymbol(int offset) {
    int at = offset;
    while (isBlank(_input.LA(at))) {
      at++;
    }
    int following = _input.LA(at + 1);
    return switch (_input.LA(at)) {
      case ',', ')', ']', CharStream.EOF -> true;
      case '`' -> isNamePart(following) && _input.LA(at - 1) != '`';
      case '-' -> following == '-';
      case '/' -> following == '*';
      default -> false;
    };
  }

  /** Consumes characters as a symbol whose name lies between two lookahead offsets. */
  private Token take(int first, int after, int length) {
    int start = _input.index();
    CommonToken token =
        new CommonToken(
            _tokenFactorySourcePair, SYMBOL, Token.DEFAULT_CHANNEL, start, start + length - 1);
    token.setText(_input.getText(Interval.of(start + first - 1, start + after - 2)));
    for (int i = 0; i < length; i++) {
      getInterpreter().consume(_input);
    }
    return token;
  }

  private static boolean isNamePart(int c) {
    return c == '_' || Character.isLetterOrDigit(c) || (c >= 0x80 && !isBlank(c));
  }

  private static boolean isBlank(int c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c);
  }
}
