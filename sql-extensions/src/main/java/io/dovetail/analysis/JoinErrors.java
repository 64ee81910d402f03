package io.dovetail.analysis;

import io.dovetail.plan.JoinKind;
import io.dovetail.table.DovetailAnalysisException;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;

/** Mistakes in a join function. Each method throws at the position of the node being analysed. */
final class JoinErrors {
  private JoinErrors() {}

  static RuntimeException unknownKey(
      JoinKind kind, String key, String operand, List<Attribute> columns) {
    return raise(
        "JOIN_KEY_NOT_FOUND",
        "The key `%s` of %s is not a column of %s, which has %s. If the two sides name the key differently, give rightKeys too."
            .formatted(key, kind, operand, names(columns)));
  }

  static RuntimeException ambiguousKey(JoinKind kind, String key, String operand) {
    return raise(
        "JOIN_KEY_AMBIGUOUS",
        "The key `%s` of %s matches several columns of %s. Select one of them in a subquery."
            .formatted(key, kind, operand));
  }

  static RuntimeException selfJoin(JoinKind kind, String name) {
    return raise(
        "JOIN_NEEDS_ALIAS",
        "Both operands of %s are named `%s`, so their columns cannot be told apart. Give one of them an alias."
            .formatted(kind, name));
  }

  static RuntimeException unnamedOperand(String column) {
    return raise(
        "JOIN_NEEDS_ALIAS",
        "Both sides of the join have a column `%s`, and the right side has no name to put before its own. Give the right side an alias."
            .formatted(column));
  }

  static RuntimeException nameTaken(String column, String newName) {
    return raise(
        "JOIN_NEEDS_ALIAS",
        "Both sides of the join have a column `%s`, and the right one cannot become `%s`, which is taken. Give the right side another alias."
            .formatted(column, newName));
  }

  private static String names(List<Attribute> columns) {
    String first =
        columns.stream()
            .limit(20)
            .map(column -> "`" + column.name() + "`")
            .collect(Collectors.joining(", "));
    return columns.size() > 20 ? first + " and more" : first;
  }

  private static RuntimeException raise(String condition, String message) {
    return DovetailAnalysisException.raise(condition, message, CurrentOrigin.get());
  }
}
