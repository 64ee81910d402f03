package io.dovetail.parser;

import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.AS;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.BINARY;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.COLUMN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.COMMA;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.COMMENT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.CONSTRAINT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.DOT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.DOUBLE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.EXISTS;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.EXTERNAL;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.GT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.IDENTIFIER;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.IF;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.INTEGER_VALUE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LEFT_PAREN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.LT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.NOT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.OPTIONS;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.OR;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.RIGHT_PAREN;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.ROW;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.SELECT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.STRING;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.TABLE;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.USING;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.VARCHAR;

import java.util.Locale;

/** Splices SnappyData's DDL in a CREATE or REPLACE TABLE that is {@code USING column} or row. */
final class TableDefinitions {
  private TableDefinitions() {}

  static void splice(Statement create) {
    int at = create.type(1) == OR ? 3 : 1;
    if (create.type(at) == EXTERNAL) {
      at++;
    }
    if (create.type(at++) != TABLE) {
      return;
    }
    if (create.type(at) == IF && create.type(at + 2) == EXISTS) {
      at += 3;
    }
    int columns = create.skipName(at);
    int using = create.type(columns) == LEFT_PAREN ? create.skip(columns) : columns;
    int provider = using + 1;
    if (create.type(using) != USING
        || (create.type(provider) != COLUMN && create.type(provider) != ROW)
        || create.type(provider + 1) == DOT) {
      return;
    }
    for (int column = columns + 1; column < using; ) {
      column = column(create, column, using);
    }
    // COLUMN is a reserved word in ANSI mode. The made-up token also marks the statement as ours.
    create.replace(provider, provider + 1).add(provider, IDENTIFIER);
    dropEmptyOptions(create, provider + 1);
  }

  /** Splices the type of the column that starts here, and returns the start of the next. */
  private static int column(Statement create, int start, int end) {
    int at = create.skipName(start);
    if (create.type(start) != CONSTRAINT && at < end) {
      boolean nested = create.type(at + 1) == LT;
      at = nested ? nestedType(create, at + 1, end) : type(create, at);
    }
    while (at < end && create.type(at) != COMMA) {
      at = create.skip(at);
    }
    return at + 1;
  }

  /** Splices the types between angle brackets. A word that a type follows is a field's name. */
  private static int nestedType(Statement create, int open, int end) {
    int depth = 0;
    int at = open;
    do {
      depth += create.type(at) == LT ? 1 : create.type(at) == GT ? -1 : 0;
      boolean isType =
          switch (create.type(at + 1)) {
            case COMMA, GT, NOT, COMMENT, LEFT_PAREN -> true;
            default -> isDoublePrecision(create, at);
          };
      at = isType ? type(create, at) : create.skip(at);
    } while (depth > 0 && at < end);
    return at;
  }

  /** Splices one type name, and returns an index after it. */
  private static int type(Statement create, int at) {
    boolean bare = create.type(at + 1) != LEFT_PAREN;
    int after = bare ? at + 1 : create.skip(at + 1);
    if (isDoublePrecision(create, at)) {
      create.replace(at + 1, at + 2);
      return at + 2;
    }
    switch (create.token(at).getText().toUpperCase(Locale.ROOT)) {
      case "BLOB", "VARBINARY" -> create.replace(at, after).add(at, BINARY);
      case "CLOB", "VARCHAR" -> create.replace(at, at + 1).add(at, bare ? STRING : VARCHAR);
      case "DECIMAL", "DEC", "NUMERIC" -> {
        if (bare) {
          create
              .replace(after, after)
              .add(at, LEFT_PAREN)
              .addText(at, INTEGER_VALUE, "38")
              .add(at, COMMA)
              .addText(at, INTEGER_VALUE, "18")
              .add(at, RIGHT_PAREN);
        }
      }
      default -> {}
    }
    return create.skip(at);
  }

  private static boolean isDoublePrecision(Statement create, int at) {
    return create.type(at) == DOUBLE
        && create.token(at + 1).getText().equalsIgnoreCase("precision");
  }

  private static void dropEmptyOptions(Statement create, int start) {
    for (int at = start; at < create.end(); at = create.skip(at)) {
      if (create.type(at) == AS || create.type(at) == SELECT) {
        return;
      }
      if (create.type(at) == OPTIONS
          && create.type(at + 1) == LEFT_PAREN
          && create.type(at + 2) == RIGHT_PAREN) {
        create.replace(at, at + 3);
      }
    }
  }
}
