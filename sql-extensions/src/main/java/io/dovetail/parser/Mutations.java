package io.dovetail.parser;

import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.AMPERSAND;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.AND;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.AS;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.ASTERISK;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.BETWEEN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.CASE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.COLON;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.COMMA;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.CONCAT_PIPE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.DOT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.ELSE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.EQ;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.EXISTS;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.FROM;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.GTE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.HAT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.IDENTIFIER;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.IF;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.INSERT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.INTEGER_VALUE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LEFT_PAREN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LIKE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LTE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.MINUS;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.NEQ;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.NEQJ;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.NOT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.NSEQ;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.OR;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.PARTITION;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.PERCENT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.PIPE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.PLUS;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.REPLACE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.RIGHT_PAREN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.SELECT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.SET;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.SLASH;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.STRING_LITERAL;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.TABLE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.THEN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.TILDE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.USING;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.VALUES;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.WHEN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.WHERE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.WITH;

import io.dovetail.plan.Markers;
import org.antlr.v4.runtime.Token;

/**
 * Splices PUT, and the forms of UPDATE, DELETE and TRUNCATE that Spark lacks. See {@link Markers}.
 */
final class Mutations {
  private Mutations() {}

  /** {@code PUT INTO t} becomes {@code INSERT INTO t WITH (marker = 'true')}. */
  static void put(Statement put) {
    int name = put.type(2) == TABLE && put.type(3) != DOT ? 3 : 2;
    int after = put.skipName(name);
    if (put.type(after) == PARTITION || put.type(after) == REPLACE || put.type(after) == IF) {
      throw ParseErrors.clauseInPut(put.token(after));
    }
    put.replace(0, 1).add(0, INSERT);
    if (after < put.end()) {
      put.replace(after, after)
          .add(after, WITH, LEFT_PAREN)
          .addText(after, IDENTIFIER, Markers.PUT)
          .add(after, EQ)
          .addText(after, STRING_LITERAL, "'true'")
          .add(after, RIGHT_PAREN);
    }
    FoldedRows.fold(put, after);
  }

  static void update(Statement update) {
    int at = update.skipName(1);
    while (at < update.end() && update.type(at) != SET) {
      at = update.skip(at);
    }
    for (; at < update.end(); at = update.skip(at)) {
      if (update.type(at) == LEFT_PAREN
          && (update.type(at - 1) == SET || update.type(at - 1) == COMMA)) {
        RowAssignments.splice(update, at);
      }
      if (!endsExpression(update.type(at - 1))) {
        continue;
      }
      if (update.type(at) == WHERE) {
        return;
      }
      if (update.type(at) == FROM && !update.isDistinctFrom(at)) {
        relations(update, at);
        return;
      }
    }
  }

  static void delete(Statement delete) {
    if (delete.type(1) != FROM) {
      int from = delete.skipName(1);
      if (delete.type(from) == FROM) {
        delete.replace(1, 1).add(1, FROM);
        relations(delete, from);
      }
      return;
    }
    int at = delete.skipName(2);
    if (delete.type(at) == AS) {
      at += 2;
    } else if (delete.type(at) != USING && delete.type(at) != WHERE && !startsQuery(delete, at)) {
      at++;
    }
    if (delete.type(at) == USING) {
      relations(delete, at);
    } else if (startsQuery(delete, at)) {
      // Bare, (SELECT 'a' AS x, 1 AS y) would read as a struct that begins with a typed literal.
      condition(delete.replace(at, at), at, Markers.KEYS)
          .add(at, SELECT, ASTERISK, FROM, LEFT_PAREN)
          .closeParentheses(3);
    }
  }

  /** Drops IF EXISTS, and leaves a made-up TABLE token as the sign of it. */
  static void truncate(Statement truncate) {
    if (truncate.type(1) == TABLE && truncate.type(2) == IF && truncate.type(3) == EXISTS) {
      truncate.replace(1, 4).add(1, TABLE);
    }
  }

  /** Wraps all that follows the FROM or USING at an index in a subquery. */
  private static void relations(Statement statement, int keyword) {
    condition(statement.replace(keyword, keyword + 1), keyword, Markers.FROM)
        .add(keyword, SELECT)
        .addText(keyword, INTEGER_VALUE, "1")
        .add(keyword, FROM)
        .closeParentheses(2);
  }

  private static Statement condition(Statement statement, int at, String marker) {
    return statement.add(at, WHERE).addText(at, IDENTIFIER, marker).add(at, LEFT_PAREN, LEFT_PAREN);
  }

  /** Spark lets most keywords be an alias, so one starts a query only if more follows. */
  private static boolean startsQuery(Statement statement, int at) {
    int next = statement.type(at + 1);
    return switch (statement.type(at)) {
      case SELECT, WITH, VALUES, TABLE, FROM, LEFT_PAREN -> next != WHERE && next != Token.EOF;
      default -> false;
    };
  }

  /** False where an operand must follow, so that a keyword there is a column's name. */
  private static boolean endsExpression(int type) {
    return switch (type) {
      case SET, COMMA, DOT, COLON, AND, OR, NOT, CASE, WHEN, THEN, ELSE, BETWEEN, LIKE -> false;
      case EQ, NSEQ, NEQ, NEQJ, LT, LTE, GTE, PLUS, MINUS, ASTERISK, SLASH, PERCENT -> false;
      case TILDE, AMPERSAND, PIPE, CONCAT_PIPE, HAT -> false;
      default -> true;
    };
  }
}
