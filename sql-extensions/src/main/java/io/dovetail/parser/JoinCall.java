package io.dovetail.parser;

import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.ASTERISK;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.COMMA;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.FROM;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.IDENTIFIER;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.INNER;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.JOIN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LEFT_BRACKET;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LEFT_PAREN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.ON;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.RIGHT_BRACKET;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.RIGHT_PAREN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.SELECT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.STRING_LITERAL;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.TRUE;

import io.dovetail.plan.JoinKind;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.antlr.v4.runtime.Token;

/**
 * Splices one call of a join function, as its tokens go by. {@code ej(a, b, keys,, filter)} becomes
 * {@code (a INNER JOIN b ON ej(array(keys), array(), (filter)))}, whose ON token names the
 * function.
 */
final class JoinCall {
  /** The token by which the plan builder knows a call from a join that the user wrote. */
  static final class On extends MadeToken {
    private final JoinKind kind;

    private On(JoinKind kind, Token at) {
      super(ON, at);
      this.kind = kind;
    }

    JoinKind kind() {
      return kind;
    }
  }

  /** What the grammar expects where the call stands. */
  enum Place {
    RELATION,
    QUERY,
    /** MERGE's USING, which takes a table or a parenthesised query. */
    MERGE_SOURCE
  }

  /** DolphinDB's other join functions. They are recognised only to be refused by name. */
  private static final List<String> UNSUPPORTED = List.of("aj", "wj", "pwj", "pj", "lsj");

  private static final Set<String> NAMES =
      Stream.concat(Arrays.stream(JoinKind.values()).map(JoinKind::toString), UNSUPPORTED.stream())
          .collect(Collectors.toUnmodifiableSet());

  // The places of the first key argument and of the first filter in a call.
  private static final int KEYS = 2;
  private static final int FILTERS = 4;

  private final List<Token> out;
  private final Token name;
  private final JoinKind kind;
  private final Place place;
  private int argument;
  private int argumentStart;

  /** Starts a call, in place of its name and opening parenthesis. */
  JoinCall(List<Token> out, Token name, Place place) {
    this.out = out;
    this.name = name;
    this.kind = JoinKind.named(name.getText()).orElseThrow(() -> ParseErrors.unsupportedJoin(name));
    this.place = place;
    if (place == Place.MERGE_SOURCE) {
      MadeToken.add(out, name, LEFT_PAREN);
    }
    if (place != Place.RELATION) {
      MadeToken.add(out, name, SELECT, ASTERISK, FROM);
    }
    MadeToken.add(out, name, LEFT_PAREN);
    argumentStart = out.size();
  }

  static boolean isFunctionName(String word) {
    return NAMES.contains(word.toLowerCase(Locale.ROOT));
  }

  static boolean isKeyArgument(int argument) {
    return argument >= KEYS && argument < FILTERS;
  }

  Token name() {
    return name;
  }

  boolean atOperand() {
    return argument < KEYS && out.size() == argumentStart;
  }

  boolean inKeys() {
    return isKeyArgument(argument);
  }

  /** Adds a token of a key argument. Each list form becomes an array, which may nest. */
  void key(Token token) {
    boolean symbol = token.getType() == SymbolLexer.SYMBOL;
    Token last = out.get(out.size() - 1);
    if (symbol && last instanceof MadeToken && last.getType() == STRING_LITERAL) {
      MadeToken.add(out, token, COMMA);
    }
    switch (token.getType()) {
      case SymbolLexer.SYMBOL ->
          out.add(MadeToken.withText(STRING_LITERAL, "'" + token.getText() + "'", token));
      case LEFT_BRACKET -> openFunction("array", token);
      case RIGHT_BRACKET -> MadeToken.add(out, token, RIGHT_PAREN);
      default -> out.add(token);
    }
  }

  void nextArgument(Token comma) {
    endArgument(comma);
    argument++;
    if (argument == kind.maxArguments()) {
      throw ParseErrors.argumentCount(name, kind);
    } else if (argument == 1) {
      MadeToken.add(out, comma, INNER, JOIN);
    } else if (argument == KEYS) {
      openCondition(comma);
    } else {
      MadeToken.add(out, comma, COMMA);
    }
    if (inKeys()) {
      openFunction("array", comma);
    } else if (argument >= FILTERS) {
      MadeToken.add(out, comma, LEFT_PAREN);
    }
    argumentStart = out.size();
  }

  void close(Token parenthesis) {
    if (argument + 1 < kind.minArguments()) {
      throw ParseErrors.argumentCount(name, kind);
    }
    endArgument(parenthesis);
    if (argument < KEYS) {
      openCondition(parenthesis);
    }
    MadeToken.add(out, parenthesis, RIGHT_PAREN, RIGHT_PAREN);
    if (place == Place.MERGE_SOURCE) {
      MadeToken.add(out, parenthesis, RIGHT_PAREN);
    }
  }

  private void endArgument(Token end) {
    if (out.size() == argumentStart) {
      if (argument < kind.minArguments()) {
        throw ParseErrors.missingArgument(end, kind);
      }
      if (argument >= FILTERS) {
        out.add(MadeToken.withText(TRUE, "true", end));
      }
    }
    if (argument >= KEYS) {
      MadeToken.add(out, end, RIGHT_PAREN);
    }
  }

  private void openCondition(Token at) {
    out.add(new On(kind, at));
    openFunction(kind.toString(), at);
  }

  private void openFunction(String function, Token at) {
    out.add(MadeToken.withText(IDENTIFIER, function, at));
    MadeToken.add(out, at, LEFT_PAREN);
  }
}
