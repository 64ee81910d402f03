package io.dovetail.execution.scan;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.planning.PhysicalOperation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/** The projections and filters that stand directly on a plan node, merged into one of each. */
public record Selection(
    List<NamedExpression> columns, List<Expression> filters, LogicalPlan source) {
  public static Selection of(LogicalPlan plan) {
    var parts = PhysicalOperation.unapply(plan).get();
    return new Selection(list(parts._1()), list(parts._2()), parts._3());
  }

  /** What a column of the result is computed from. Any other expression stands for itself. */
  public Expression definition(Expression column) {
    return columns.stream()
        .filter(candidate ->
            candidate instanceof Alias && candidate.toAttribute().semanticEquals(column))
        .map(alias -> ((Alias) alias).child())
        .findAny()
        .orElse(column);
  }

  public boolean isDeterministic() {
    return Stream.concat(columns.stream().map(Expression.class::cast), filters.stream())
        .allMatch(Expression::deterministic);
  }

  /** Applies the filters and projections to the planned source. Both keep the order of rows. */
  public SparkPlan over(SparkPlan planned) {
    return new ProjectExec(seq(columns), filter(filters, planned));
  }

  public static SparkPlan filter(List<Expression> conditions, SparkPlan rows) {
    return conditions.isEmpty() ? rows : new FilterExec(Expressions.allOf(conditions), rows);
  }
}
