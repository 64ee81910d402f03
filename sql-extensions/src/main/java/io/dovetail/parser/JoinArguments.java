package io.dovetail.parser;

import static io.dovetail.compat.Scala.list;

import io.dovetail.plan.JoinFunction;
import io.dovetail.plan.JoinFunction.LeftFilter;
import io.dovetail.plan.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.ExpressionWithUnresolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.unsafe.types.UTF8String;

/** Reads a call's arguments back from the join that {@link JoinCall} spliced in its place. */
final class JoinArguments {
  // The places in the call that is the join's condition. The operands are not among them.
  private static final int LEFT_KEYS = 0;
  private static final int RIGHT_KEYS = 1;
  private static final int LEFT_FILTER = 2;
  private static final int RIGHT_FILTER = 3;

  private JoinArguments() {}

  static JoinFunction read(Join join, JoinCall.On on) {
    JoinKind kind = on.kind();
    if (!(join.condition().get() instanceof UnresolvedFunction function)) {
      throw ParseErrors.badKey(on, kind);
    }
    List<Expression> arguments = list(function.arguments());
    List<String> leftKeys = keys(arguments, LEFT_KEYS, on);
    List<String> rightKeys = keys(arguments, RIGHT_KEYS, on);
    if (leftKeys.isEmpty() && kind != JoinKind.CJ) {
      throw ParseErrors.badKey(on, kind);
    }
    if (!rightKeys.isEmpty() && rightKeys.size() != leftKeys.size()) {
      throw ParseErrors.keyCounts(on, kind, leftKeys.size(), rightKeys.size());
    }
    LogicalPlan left = filtered(join.left(), arguments, LEFT_FILTER);
    boolean keepsFailedRows = kind == JoinKind.LJ && hasFilter(arguments, LEFT_FILTER);
    return new JoinFunction(
        new JoinFunction.Call(
            kind,
            leftKeys,
            rightKeys.isEmpty() ? leftKeys : rightKeys,
            keepsFailedRows ? LeftFilter.IN_CONDITION : LeftFilter.BEFORE_JOIN,
            findTableName(join.right())),
        left,
        filtered(join.right(), arguments, RIGHT_FILTER));
  }

  private static List<String> keys(List<Expression> arguments, int index, JoinCall.On on) {
    List<String> names = new ArrayList<>();
    if (index < arguments.size()) {
      addKeys(arguments.get(index), names, on);
    }
    return List.copyOf(names);
  }

  private static void addKeys(Expression key, List<String> names, JoinCall.On on) {
    if (key instanceof Literal literal && literal.value() instanceof UTF8String name) {
      names.add(name.toString());
    } else if (key instanceof UnresolvedAttribute column && column.nameParts().size() == 1) {
      names.add(column.nameParts().head());
    } else if (key instanceof ExpressionWithUnresolvedIdentifier clause
        && clause.identifierExpr() instanceof Literal literal
        && literal.value() instanceof UTF8String name) {
      addKeys(UnresolvedAttribute.quotedString(name.toString()), names, on);
    } else if (key instanceof UnresolvedFunction function
        && function.nameParts().mkString(".").equalsIgnoreCase("array")) {
      list(function.arguments()).forEach(element -> addKeys(element, names, on));
    } else {
      throw ParseErrors.badKey(on, on.kind());
    }
  }

  private static boolean hasFilter(List<Expression> arguments, int index) {
    return index < arguments.size() && !arguments.get(index).equals(Literal.TrueLiteral());
  }

  private static LogicalPlan filtered(LogicalPlan operand, List<Expression> arguments, int index) {
    return hasFilter(arguments, index) ? new Filter(arguments.get(index), operand) : operand;
  }

  /** Resolution folds the letter case of a table's name, so it is taken here. */
  static Optional<String> findTableName(LogicalPlan operand) {
    return operand instanceof UnresolvedRelation relation
        ? Optional.of(relation.multipartIdentifier().last())
        : Optional.empty();
  }
}
