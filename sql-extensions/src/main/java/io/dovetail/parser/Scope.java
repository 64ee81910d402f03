package io.dovetail.parser;

import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.AS;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.BY;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.COMMA;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.DELETE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.DOT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.EXCEPT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.EXTRACT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.FROM;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.HAVING;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.INTERSECT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.INTO;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.JOIN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LATERAL;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.OPERATOR_PIPE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.OVERLAY;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.SELECT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.SUBSTR;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.SUBSTRING;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.TRIM;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.UNION;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.UPDATE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.VALUES;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.VIEW;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.WHERE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.WITH;

import java.util.List;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/**
 * What is known at one level of brackets: just enough of the grammar to tell where a relation or a
 * query may start. Anywhere else a join function's name is an ordinary name.
 */
final class Scope {
  private enum Clause {
    OTHER,
    /** The arguments of a function in which FROM is a separator, such as {@code trim}. */
    KEYWORD_FUNCTION,
    WITH,
    FROM,
    /** The rows of an inline table in FROM. */
    VALUES
  }

  private Clause clause = Clause.OTHER;
  private JoinCall.@Nullable Place next;
  private boolean atStart = true;

  /** The scope inside a bracket that opens now, after a token of the given type. */
  Scope open(int previous) {
    Scope inner = new Scope();
    if (next == JoinCall.Place.RELATION) {
      inner.expectRelations();
    } else if (next != null || (clause == Clause.WITH && previous == AS)) {
      inner.next = JoinCall.Place.QUERY;
    } else if (previous == EXTRACT
        || previous == TRIM
        || previous == SUBSTR
        || previous == SUBSTRING
        || previous == OVERLAY) {
      inner.clause = Clause.KEYWORD_FUNCTION;
    }
    next = null;
    atStart = false;
    return inner;
  }

  /** What a call would stand for if it came next, or null if none can. */
  JoinCall.@Nullable Place place() {
    return next;
  }

  void expect(JoinCall.Place place) {
    next = place;
  }

  void expectNothing() {
    clause = Clause.OTHER;
    next = null;
  }

  void expectRelations() {
    clause = Clause.FROM;
    next = JoinCall.Place.RELATION;
  }

  /** Notes that a bracket opened from this scope has closed. */
  void resume() {
    if (clause == Clause.WITH) {
      next = JoinCall.Place.QUERY;
    }
  }

  /** Notes a token that is not a bracket, which is about to be added to {@code before}. */
  void advance(int type, List<Token> before) {
    boolean startsQuery = atStart || next != null;
    int previous = Tokens.lastType(before);
    atStart = false;
    next = null;
    if (previous == DOT || clause == Clause.KEYWORD_FUNCTION) {
      return;
    }
    switch (type) {
      case WITH -> clause = startsQuery || clause != Clause.FROM ? Clause.WITH : clause;
      case FROM -> {
        if (!Tokens.isDistinctFrom(before, before.size())) {
          expectRelations();
        }
      }
      case JOIN -> expectRelations();
      case COMMA -> next = clause == Clause.FROM ? JoinCall.Place.RELATION : null;
      case VALUES -> {
        if (clause != Clause.FROM) {
          clause = Clause.OTHER;
        } else if (startsQuery) {
          clause = Clause.VALUES;
        }
      }
      case AS -> clause = clause == Clause.VALUES ? Clause.FROM : clause;
      case VIEW -> clause = previous == LATERAL ? Clause.OTHER : clause;
      case SELECT, WHERE, BY, HAVING, OPERATOR_PIPE, UNION, INTERSECT, EXCEPT, INTO ->
          clause = Clause.OTHER;
      case UPDATE, DELETE -> clause = clause == Clause.WITH ? Clause.OTHER : clause;
      default -> {}
    }
  }
}
