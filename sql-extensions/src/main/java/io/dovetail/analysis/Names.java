package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/** Reads names as they were written, and compares them with the session's case sensitivity. */
final class Names {
  private Names() {}

  static boolean same(String one, String other) {
    return (Boolean) SQLConf.get().resolver().apply(one, other);
  }

  /** The place of the first field with a name. */
  static Optional<Integer> find(StructType fields, String name) {
    return IntStream.range(0, fields.size())
        .boxed()
        .filter(i -> same(fields.apply(i).name(), name))
        .findFirst();
  }

  static boolean endsWith(List<String> name, List<String> tail) {
    int skipped = name.size() - tail.size();
    return skipped >= 0
        && IntStream.range(0, tail.size()).allMatch(i -> same(name.get(skipped + i), tail.get(i)));
  }

  static boolean isQualifiedBy(UnresolvedAttribute column, String table) {
    List<String> parts = list(column.nameParts());
    return parts.subList(0, parts.size() - 1).stream().anyMatch(part -> same(part, table));
  }

  /** The parts of the name of a column, or of a field within one. */
  static List<String> ofColumn(Expression column) {
    if (column instanceof UnresolvedAttribute name) {
      return list(name.nameParts());
    }
    if (column instanceof GetStructField field) {
      List<String> name = ofColumn(field.child());
      name.add(field.extractFieldName());
      return name;
    }
    return new ArrayList<>(List.of(((NamedExpression) column).name()));
  }

  /** What to call the target of a statement in a message. */
  static String ofTarget(LogicalPlan written) {
    return written instanceof UnresolvedRelation relation ? relation.tableName() : "the target";
  }
}
