package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.plan.TargetRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.LeftSemiOrAnti;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.Origin;

/** Refuses an UPDATE or DELETE whose query does not say plainly which stored rows it means. */
final class TargetChecks {
  private TargetChecks() {}

  static void check(LogicalPlan query) {
    checkRowByRow(query);
    Map<Object, LogicalPlan> volatileParts = new HashMap<>();
    for (LogicalPlan node : Plans.findAll(query, LogicalPlan.class)) {
      list(node.expressions())
          .forEach(expression -> checkVolatile(expression, node, volatileParts));
    }
    LogicalPlan target = TargetRows.in(query).child();
    List<Attribute> hidden = list(target.metadataOutput());
    if (target.output().exists(column -> MetadataAttribute.isValid(column.metadata()))
        || query.exists(node -> hidden.stream().anyMatch(node.references()::contains))) {
      throw WriteErrors.fileDetails();
    }
  }

  private static void checkRowByRow(LogicalPlan query) {
    if (query instanceof Aggregate || query instanceof Window) {
      throw WriteErrors.aggregateInSet();
    }
    if (query instanceof Join join
        && LeftSemiOrAnti.unapply(join.joinType()).isDefined()
        && join.right().exists(TargetRows.class::isInstance)) {
      throw WriteErrors.targetRightOfSemiJoin();
    }
    if (query.expressions().exists(Expressions::readsFileDetails)) {
      throw WriteErrors.fileDetails();
    }
    if (!(query instanceof TargetRows)) {
      list(query.children()).stream()
          .filter(child -> child.exists(TargetRows.class::isInstance))
          .forEach(TargetChecks::checkRowByRow);
    }
  }

  /** Spark copies a WITH query into each use in these statements, so two uses could differ. */
  private static void checkVolatile(
      Expression expression, LogicalPlan node, Map<Object, LogicalPlan> seen) {
    if (expression.deterministic() || expression instanceof SubqueryExpression) {
      return;
    }
    Origin origin = expression.origin();
    if (expression.children().forall(Expression::deterministic)
        && origin.startIndex().isDefined()
        && origin.objectName().isEmpty()) {
      LogicalPlan first = seen.putIfAbsent(List.of(origin.sqlText(), origin.startIndex()), node);
      if (first != null && !first.equals(node)) {
        throw WriteErrors.volatileWithQuery(expression.prettyName());
      }
    }
    list(expression.children()).forEach(child -> checkVolatile(child, node, seen));
  }
}
