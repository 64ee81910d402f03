package io.dovetail.parser;

import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.COMMA;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.CREATE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.DELETE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.IDENTIFIER;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.JOIN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LEFT_BRACKET;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LEFT_PAREN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.REPLACE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.RIGHT_BRACKET;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.RIGHT_PAREN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.SEMICOLON;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.TRUNCATE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.UPDATE;

import io.dovetail.plan.JoinNaming;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Reads a text once and replaces our syntax in it with tokens that Spark's grammar accepts. */
final class Splicer {
  /** How deep brackets may nest in a text that holds our syntax. */
  static final int MAX_NESTING = 100;

  /** An open bracket. {@code call} is set for the parenthesis of a join function. */
  private record Level(Scope scope, @Nullable JoinCall call) {}

  private final SymbolLexer lexer;
  private final List<Token> out = new ArrayList<>();
  private final StatementFinder statements = new StatementFinder();
  private final Deque<Level> outer = new ArrayDeque<>();
  private Level level = top();
  private int keyBrackets;
  private boolean hasCall;
  private boolean hasJoin;
  private @Nullable Token tooDeep;

  private Splicer(String text) {
    lexer = new SymbolLexer(text);
  }

  /** The tokens to parse, ending in EOF. Empty if the text holds none of our syntax. */
  static Optional<List<Token>> splice(String text, JoinNaming naming) {
    return Triggers.mayHoldOurSyntax(text, naming)
        ? new Splicer(text).run(naming)
        : Optional.empty();
  }

  private Optional<List<Token>> run(JoinNaming naming) {
    readAndSpliceCalls();
    List<Token> spliced = new ArrayList<>(out.size());
    boolean edited = spliceStatements(spliced);
    if (!(edited || hasCall || (hasJoin && naming == JoinNaming.DOLPHINDB))) {
      return Optional.empty();
    }
    if (tooDeep != null) {
      throw ParseErrors.tooDeep(tooDeep);
    }
    Optional<Token> comment = lexer.unclosedComment();
    if (comment.isPresent()) {
      throw ParseErrors.unclosedComment(comment.get());
    }
    return Optional.of(spliced);
  }

  /** The first pass. It fills {@code out}, and notes where the statements start. */
  private void readAndSpliceCalls() {
    Token token;
    do {
      JoinCall call = level.call();
      if (call != null && call.inKeys()) {
        token = lexer.nextKey();
        acceptKey(token, call);
      } else {
        token = lexer.next();
        accept(token);
      }
    } while (token.getType() != Token.EOF);
  }

  /** The second pass. It copies {@code out}, and tells whether it edited any statement. */
  private boolean spliceStatements(List<Token> spliced) {
    boolean edited = false;
    int copied = 0;
    for (int start : statements.starts()) {
      spliced.addAll(out.subList(copied, start));
      copied = start;
      while (Tokens.typeAt(out, copied) != SEMICOLON && Tokens.typeAt(out, copied) != Token.EOF) {
        copied++;
      }
      edited |= spliceStatement(new Statement(out.subList(start, copied + 1), spliced));
    }
    spliced.addAll(out.subList(copied, out.size()));
    return edited;
  }

  private static boolean spliceStatement(Statement statement) {
    switch (statement.type(0)) {
      case IDENTIFIER -> Mutations.put(statement); // PUT is no keyword of Spark's.
      case UPDATE -> Mutations.update(statement);
      case DELETE -> Mutations.delete(statement);
      case TRUNCATE -> Mutations.truncate(statement);
      case CREATE, REPLACE -> TableDefinitions.splice(statement);
      default -> {}
    }
    return statement.finish();
  }

  private void accept(Token token) {
    JoinCall call = level.call();
    int type = token.getType();
    if (type == SEMICOLON || type == Token.EOF) {
      endStatement(token);
    } else if (type == LEFT_PAREN || type == LEFT_BRACKET) {
      open(token, new Level(level.scope().open(Tokens.lastType(out)), null));
      out.add(token);
    } else if ((type == RIGHT_PAREN || type == RIGHT_BRACKET) && !outer.isEmpty()) {
      close(token);
    } else if (type == COMMA && call != null) {
      call.nextArgument(token);
      startArgument(call);
    } else if (!openCall(token)) {
      hasJoin |= type == JOIN;
      level.scope().advance(type, out);
      if (outer.isEmpty()) {
        statements.advance(token, out, lexer, level.scope());
      }
      out.add(token);
    }
  }

  private void acceptKey(Token token, JoinCall call) {
    int type = token.getType();
    boolean closes = type == RIGHT_PAREN || type == RIGHT_BRACKET;
    if (type == SEMICOLON || type == Token.EOF || (keyBrackets == 0 && (closes || type == COMMA))) {
      accept(token);
      return;
    }
    if (closes) {
      keyBrackets--;
    } else if ((type == LEFT_PAREN || type == LEFT_BRACKET) && ++keyBrackets > MAX_NESTING) {
      throw ParseErrors.tooDeep(token);
    }
    call.key(token);
  }

  private boolean openCall(Token name) {
    JoinCall.Place place = level.scope().place();
    if (place == null
        || name.getType() != IDENTIFIER
        || !JoinCall.isFunctionName(name.getText())
        || lexer.peek().getType() != LEFT_PAREN) {
      return false;
    }
    hasCall = true;
    level.scope().advance(IDENTIFIER, out);
    if (outer.isEmpty()) {
      statements.startCall();
    }
    JoinCall call = new JoinCall(out, name, place);
    open(lexer.next(), new Level(new Scope(), call));
    startArgument(call);
    return true;
  }

  private void startArgument(JoinCall call) {
    level = new Level(new Scope(), call);
    if (call.atOperand()) {
      level.scope().expect(JoinCall.Place.RELATION);
    }
  }

  private void open(Token bracket, Level inner) {
    outer.push(level);
    level = inner;
    if (outer.size() > MAX_NESTING && tooDeep == null) {
      tooDeep = bracket;
    }
  }

  private void close(Token bracket) {
    JoinCall call = level.call();
    if (call == null) {
      out.add(bracket);
    } else if (bracket.getType() == RIGHT_PAREN) {
      call.close(bracket);
    } else {
      throw ParseErrors.unclosedCall(call.name());
    }
    level = outer.pop();
    level.scope().resume();
    if (outer.isEmpty()) {
      statements.skipBrackets(level.scope());
    }
  }

  private void endStatement(Token end) {
    for (outer.push(level); !outer.isEmpty(); ) {
      JoinCall call = outer.pop().call();
      if (call != null) {
        throw tooDeep != null
            ? ParseErrors.tooDeep(tooDeep)
            : ParseErrors.unclosedCall(call.name());
      }
    }
    level = top();
    statements.end();
    out.add(end);
  }

  private static Level top() {
    Scope scope = new Scope();
    scope.expect(JoinCall.Place.QUERY);
    return new Level(scope, null);
  }
}
