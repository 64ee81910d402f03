package io.dovetail.parser;

import io.dovetail.compat.Scala;
import io.dovetail.plan.JoinKind;
import java.util.Map;
import org.antlr.v4.runtime.Token;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserUtils;

/**
 * Mistakes in our syntax. Each method throws; its result type lets a caller write {@code throw}.
 */
final class ParseErrors {
  private ParseErrors() {}

  static RuntimeException unsupportedJoin(Token name) {
    return at(
        name,
        "the join function "
            + name.getText()
            + " is not supported. Use ej, sej, lj, fj or cj, or write a JOIN");
  }

  static RuntimeException argumentCount(Token at, JoinKind kind) {
    return at(at, "wrong number of arguments. The call is " + kind.usage());
  }

  static RuntimeException missingArgument(Token at, JoinKind kind) {
    return at(at, "this argument cannot be empty. The call is " + kind.usage());
  }

  static RuntimeException unclosedCall(Token name) {
    return at(name, "the call has no closing parenthesis");
  }

  static RuntimeException badOperand(Token at, JoinKind kind) {
    return at(at, "an operand of " + kind + " is one relation. Put a join in parentheses");
  }

  static RuntimeException badKey(Token at, JoinKind kind) {
    return at(at, "the keys of " + kind + " are column names, such as `id, `x`y or ['x', 'y']");
  }

  static RuntimeException keyCounts(Token at, JoinKind kind, int left, int right) {
    return at(
        at, kind + " has " + left + " left and " + right + " right keys. Give as many of each");
  }

  static RuntimeException clauseInPut(Token clause) {
    return at(clause, "PUT finds rows by key, and takes only a column list or BY NAME here");
  }

  static RuntimeException badRowAssignment(Token at) {
    return at(
        at,
        "a list of columns takes one value for each. Write SET (a, b) = (1, 2) or SET (a, b) = (SELECT ...)");
  }

  static RuntimeException missingRelations(Token keyword) {
    return at(keyword, "a table, a subquery or a join must follow");
  }

  static RuntimeException clauseAfterRelations(Token clause) {
    return at(clause, "only WHERE may follow the relations of an UPDATE or DELETE");
  }

  static RuntimeException unclosedComment(Token comment) {
    return syntax(comment, "'/*'", "the comment is not closed. End it with */");
  }

  static RuntimeException tooDeep(Token at) {
    return at(
        at,
        "brackets are nested more than "
            + Splicer.MAX_NESTING
            + " deep. Move inner queries into WITH clauses or views");
  }

  static RuntimeException tooComplex(Token at) {
    return raise(at, "FAILED_TO_PARSE_TOO_COMPLEX", Map.of());
  }

  static RuntimeException unboundParameter(Token at, String name) {
    return raise(at, "UNBOUND_SQL_PARAMETER", Map.of("name", name));
  }

  static RuntimeException mixedParameters(Token at) {
    return raise(at, "INVALID_QUERY_MIXED_QUERY_PARAMETERS", Map.of());
  }

  private static RuntimeException at(Token token, String problem) {
    boolean end = token.getType() == Token.EOF;
    return syntax(token, end ? "end of input" : "'" + token.getText() + "'", problem);
  }

  private static RuntimeException syntax(Token token, String near, String problem) {
    return raise(token, "PARSE_SYNTAX_ERROR", Map.of("error", near, "hint", ": " + problem));
  }

  private static RuntimeException raise(Token at, String condition, Map<String, String> values) {
    throw Scala.raise(
        new ParseException(
            /* command= */ Scala.none(),
            ParserUtils.position(at),
            condition,
            Scala.map(values),
            new QueryContext[0]));
  }
}
