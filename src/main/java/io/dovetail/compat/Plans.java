package io.dovetail.compat;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.UnspecifiedFrame$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.Cross$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.AnalysisHelper$;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CollectMetricsExec$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Builds Catalyst's logical operators. */
public final class Plans {
  private static final TreeNodeTag<Boolean> GATHERED = new TreeNodeTag<>("dovetail_gathered");

  private Plans() {}

  public static List<Attribute> output(LogicalPlan plan) {
    return list(plan.output());
  }

  public static Project project(List<? extends NamedExpression> columns, LogicalPlan child) {
    return new Project(Scala.<NamedExpression>seq(columns), child);
  }

  /** The child's columns, and some more. */
  public static Project extend(LogicalPlan child, List<? extends NamedExpression> more) {
    List<NamedExpression> columns = list(child.output());
    columns.addAll(more);
    return project(columns, child);
  }

  /** The rows in one partition and in their order, without a shuffle. */
  public static LogicalPlan gather(LogicalPlan rows) {
    Repartition gathered = new Repartition(1, /* shuffle= */ false, rows);
    gathered.setTagValue(GATHERED, true);
    return gathered;
  }

  /** Whether {@link #gather} made the node, and not a user's {@code coalesce(1)}. */
  public static boolean isGathering(LogicalPlan node) {
    return node instanceof Repartition && node.getTagValue(GATHERED).isDefined();
  }

  public static Join leftJoin(LogicalPlan left, LogicalPlan right, Expression condition) {
    return join(left, right, "left", condition);
  }

  public static Join semiJoin(LogicalPlan left, LogicalPlan right, Expression condition) {
    return join(left, right, "semi", condition);
  }

  /** Makes one row of each version for each row of the child. Versions have equal types. */
  public static Expand expand(List<List<Expression>> versions, LogicalPlan child) {
    List<Attribute> output =
        versions.get(0).stream()
            .map(value -> Expressions.attribute("value", value.dataType()))
            .toList();
    return new Expand(
        seq(versions.stream().map(Scala::<Expression>seq).toList()), seq(output), child);
  }

  /** An aggregate over all rows that share the keys, as an expression for a projection. */
  public static Expression overGroup(AggregateFunction function, List<? extends Expression> keys) {
    return new WindowExpression(
        function.toAggregateExpression(),
        new WindowSpecDefinition(Scala.<Expression>seq(keys), seq(), UnspecifiedFrame$.MODULE$));
  }

  /** Rewrites the nodes of a plan from the top, subqueries included, in any phase. */
  public static LogicalPlan rewriteAll(LogicalPlan plan, UnaryOperator<LogicalPlan> rewrite) {
    return AnalysisHelper$.MODULE$.allowInvokingTransformsInAnalyzer(
        () -> plan.transformDownWithSubqueries(Scala.rewrite(rewrite)));
  }

  /** The nodes of a type in a plan and its subqueries. */
  public static <T> List<T> findAll(LogicalPlan plan, Class<T> type) {
    List<T> found = new ArrayList<>();
    plan.foreachWithSubqueries(node -> {
      if (type.isInstance(node)) {
        found.add(type.cast(node));
      }
      return scala.runtime.BoxedUnit.UNIT;
    });
    return found;
  }

  public static Join crossJoin(LogicalPlan left, LogicalPlan right) {
    return new Join(left, right, Cross$.MODULE$, Scala.none(), JoinHint.NONE());
  }

  /** The table with a name that may have several parts. */
  public static UnresolvedRelation relation(SparkSession spark, String name) {
    try {
      return new UnresolvedRelation(
          spark.sessionState().sqlParser().parseMultipartIdentifier(name),
          CaseInsensitiveStringMap.empty(),
          /* isStreaming= */ false);
    } catch (ParseException e) {
      throw Scala.raise(e);
    }
  }

  /** A row's number, from 1, among those that share the keys. */
  public static Expression rowNumberInGroup(List<? extends Expression> keys) {
    return new WindowExpression(
        new RowNumber(),
        new WindowSpecDefinition(
            Scala.<Expression>seq(keys),
            seq(Expressions.ascending(keys)),
            UnspecifiedFrame$.MODULE$));
  }

  /** A join of a type that is named as in SQL. */
  public static Join join(LogicalPlan left, LogicalPlan right, String type, Expression condition) {
    return new Join(left, right, JoinType.apply(type), Scala.some(condition), JoinHint.NONE());
  }

  /** The nodes of a type in a physical plan, its adaptive stages and its subqueries. */
  public static <T> List<T> findAll(SparkPlan plan, Class<T> type) {
    return list(
            CollectMetricsExec$.MODULE$.collectWithSubqueries(
                plan, Scala.<SparkPlan>rewrite(node -> node)))
        .stream()
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }
}
