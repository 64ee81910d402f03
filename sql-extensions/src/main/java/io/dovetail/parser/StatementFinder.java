package io.dovetail.parser;

import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.AS;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.ATOMIC;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.BEGIN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.CACHE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.CASE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.CODEGEN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.COLON;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.CONTINUE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.COST;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.CREATE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.DECLARE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.DELETE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.DO;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.DOT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.ELSE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.ELSEIF;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.END;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.EXIT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.EXPLAIN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.EXTENDED;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.FOR;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.FORMATTED;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.FROM;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.IDENTIFIER;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.IDENTIFIER_KW;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.IF;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.INSERT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.INTO;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LOGICAL;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LOOP;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.MERGE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.OPTIONS;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.OVERWRITE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.PARTITION;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.REPEAT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.REPLACE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.RETURN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.SELECT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.SET;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.TABLE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.THEN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.TRUNCATE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.UPDATE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.USING;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.VALUES;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.WHEN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.WHERE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.WHILE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.WITH;

import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.Token;

/**
 * Follows the tokens outside all brackets to find where each statement starts: under EXPLAIN, after
 * a leading WITH, and in the blocks and branches of a script.
 */
final class StatementFinder {
  private enum State {
    START,
    /** After one word, which may turn out to be a label. */
    FIRST_WORD,
    /** In the condition of IF, CASE, WHILE or FOR, up to its THEN or DO. */
    CONDITION,
    /** In a leading WITH or a handler's declaration, which a statement follows with no keyword. */
    PREFIX,
    /** Between a statement's keyword and its query or further relations. */
    HEADER,
    BODY
  }

  private final List<Integer> starts = new ArrayList<>();
  private State state = State.START;
  private int keyword = Token.INVALID_TYPE;
  private int openCases;

  /** The index of each statement's first keyword, past any WITH. */
  List<Integer> starts() {
    return starts;
  }

  /**
   * Notes a token that is about to be added to {@code before}, and tells the scope what follows.
   */
  void advance(Token token, List<Token> before, SymbolLexer lexer, Scope scope) {
    int type = token.getType();
    int previous = Tokens.lastType(before);
    if (state == State.FIRST_WORD) {
      state = type == COLON ? State.START : State.BODY;
    } else if (state == State.START || (state == State.PREFIX && endsPrefix(token, lexer))) {
      start(token, before.size(), lexer);
    } else if (state == State.CONDITION && previous != DOT) {
      condition(type);
    } else if (state == State.HEADER) {
      header(type, previous, scope);
    }
    if (state == State.START) {
      scope.expect(JoinCall.Place.QUERY);
    }
  }

  /** Notes a call of a join function, which ends a header as a query would. */
  void startCall() {
    if (state != State.CONDITION) {
      state = State.BODY;
    }
  }

  /** Notes a closed bracket. */
  void skipBrackets(Scope scope) {
    if (state == State.START) {
      state = State.BODY;
    } else if (state == State.HEADER && takesQueryAfterTarget()) {
      scope.expect(JoinCall.Place.QUERY);
    }
  }

  void end() {
    state = State.START;
  }

  private void start(Token token, int index, SymbolLexer lexer) {
    keyword = isPut(token, lexer) ? INSERT : token.getType();
    openCases = 0;
    state =
        switch (keyword) {
          case EXPLAIN, LOGICAL, FORMATTED, EXTENDED, CODEGEN, COST -> State.START;
          case BEGIN, ATOMIC, ELSE, LOOP, REPEAT -> State.START;
          case IF, ELSEIF, CASE, WHEN, WHILE, FOR -> State.CONDITION;
          case WITH -> State.PREFIX;
          case DECLARE -> isHandler(lexer.peek()) ? State.PREFIX : State.BODY;
          case INSERT, UPDATE, DELETE, MERGE, CREATE, REPLACE, TRUNCATE, CACHE -> State.HEADER;
          case SELECT, FROM, VALUES, SET -> State.BODY;
          default -> State.FIRST_WORD;
        };
    if (state == State.HEADER) {
      starts.add(index);
    }
  }

  private boolean endsPrefix(Token token, SymbolLexer lexer) {
    return switch (token.getType()) {
      case INSERT, UPDATE, DELETE, MERGE, SELECT, FROM, BEGIN, CREATE, TRUNCATE, SET ->
          lexer.peek().getType() != AS;
      default -> isPut(token, lexer);
    };
  }

  private void condition(int type) {
    if (type == CASE) {
      openCases++;
    } else if (type == END && openCases > 0) {
      openCases--;
    } else if ((type == THEN && openCases == 0) || type == DO) {
      state = State.START;
    }
  }

  private void header(int type, int previous, Scope scope) {
    if (previous == DOT && !takesQueryAfterTarget()) {
      return;
    }
    if (type == FROM && previous == DELETE) {
      scope.expectNothing();
    } else if (type == USING && keyword == MERGE) {
      scope.expect(JoinCall.Place.MERGE_SOURCE);
      state = State.BODY;
    } else if (type == USING && keyword == DELETE) {
      scope.expectRelations();
      state = State.BODY;
    } else if (previous != DOT && startsBody(type)) {
      state = State.BODY;
    } else if (takesQueryAfterTarget()) {
      switch (type) {
        case INTO, OVERWRITE, TABLE, DOT, IDENTIFIER_KW, WITH, AS, PARTITION, OPTIONS -> {}
        default -> scope.expect(JoinCall.Place.QUERY);
      }
    } else if (type == AS && keyword != UPDATE && keyword != MERGE) {
      scope.expect(JoinCall.Place.QUERY);
    }
  }

  private boolean takesQueryAfterTarget() {
    return keyword == INSERT || keyword == DELETE;
  }

  private static boolean startsBody(int type) {
    return switch (type) {
      case SELECT, FROM, VALUES, WHERE, SET, RETURN -> true;
      default -> false;
    };
  }

  private static boolean isHandler(Token afterDeclare) {
    return afterDeclare.getType() == EXIT || afterDeclare.getType() == CONTINUE;
  }

  private static boolean isPut(Token token, SymbolLexer lexer) {
    return token.getType() == IDENTIFIER
        && token.getText().equalsIgnoreCase("put")
        && lexer.peek().getType() == INTO;
  }
}
