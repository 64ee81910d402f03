package io.dovetail.execution.join;

import io.dovetail.compat.Expressions;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Combines predicates that Spark evaluates in separate steps: the filters of a join's inputs, then
 * its keys, then the rest of its condition. A later step may throw on a row that an earlier one
 * removes.
 */
public final class JoinConditions {
  private JoinConditions() {}

  /**
   * A predicate that evaluates each of {@code predicates} only if all before it are true. AND does
   * not: it continues after a NULL, and its common subexpressions are evaluated first.
   */
  public static Expression combineInOrder(List<Expression> predicates) {
    if (predicates.size() < 2) {
      return Expressions.allOf(predicates);
    }
    int half = predicates.size() / 2;
    return new If(
        combineInOrder(predicates.subList(0, half)),
        combineInOrder(predicates.subList(half, predicates.size())),
        Expressions.FALSE);
  }

  /** The conjuncts of the condition of {@code join}, with the equalities of keys first. */
  public static List<Expression> listKeysFirst(Join join) {
    List<Expression> keys = new ArrayList<>();
    List<Expression> residual = new ArrayList<>();
    for (Expression conjunct : Expressions.conjuncts(join.condition().get())) {
      (isKeyEquality(conjunct, join) ? keys : residual).add(conjunct);
    }
    keys.addAll(residual);
    return keys;
  }

  private static boolean isKeyEquality(Expression conjunct, Join join) {
    return (conjunct instanceof EqualTo || conjunct instanceof EqualNullSafe)
        && conjunct.children().exists(operand -> readsOnly(operand, join.left()))
        && conjunct.children().exists(operand -> readsOnly(operand, join.right()));
  }

  private static boolean readsOnly(Expression operand, LogicalPlan side) {
    return operand.references().nonEmpty() && operand.references().subsetOf(side.outputSet());
  }
}
