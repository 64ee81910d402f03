package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Scala;
import io.dovetail.plan.JoinFunction;
import io.dovetail.plan.JoinFunction.LeftFilter;
import io.dovetail.plan.JoinKind;
import io.dovetail.plan.Markers;
import io.dovetail.plan.NamedJoin;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.DeduplicateRelations;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.Option;

/**
 * Turns join functions, and joins under DolphinDB's naming, into Spark's Join, Sort and Project.
 */
public final class ResolveJoinFunctions extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsUp(
        Scala.rewrite(node -> {
          if (node instanceof JoinFunction call && isReady(call.left()) && isReady(call.right())) {
            return resolve(call);
          }
          return node instanceof NamedJoin named && isReady(named.join()) ? resolve(named) : node;
        }));
  }

  /** A filter or condition that reads a hidden column lacks it until the analyzer's next round. */
  private static boolean isReady(LogicalPlan plan) {
    return plan.resolved() && plan.missingInput().isEmpty();
  }

  private LogicalPlan resolve(JoinFunction function) {
    JoinFunction.Call call = function.call();
    JoinKind kind = call.kind();
    Join operands = join(function.left(), function.right(), kind, Scala.none());
    if (!operands.duplicateResolved()) {
      operands = (Join) DeduplicateRelations.apply(operands);
    }
    List<Attribute> left = list(operands.left().output());
    List<Attribute> right = list(operands.right().output());
    checkDistinct(kind, left, right);
    List<Attribute> leftKeys = keys(kind, call.leftKeys(), left, "the left operand");
    List<Attribute> rightKeys = keys(kind, call.rightKeys(), right, "the right operand");

    List<Expression> conditions = new ArrayList<>();
    for (int i = 0; i < leftKeys.size(); i++) {
      conditions.add(new EqualTo(leftKeys.get(i), rightKeys.get(i)));
    }
    LogicalPlan leftRows = operands.left();
    if (call.leftFilter() == LeftFilter.IN_CONDITION) {
      Filter filter = (Filter) belowProjects(leftRows);
      conditions.add(filter.condition());
      leftRows = filter.child();
    }
    LogicalPlan joined =
        join(leftRows, operands.right(), kind, Scala.option(conditions.stream().reduce(And::new)));
    if (kind == JoinKind.SEJ) {
      joined =
          new Sort(
              seq(Expressions.ascending(leftKeys)),
              /* global= */ true,
              joined,
              /* hint= */ Scala.none());
      joined.setTagValue(Markers.SORTED_JOIN, true);
    }
    return JoinColumns.name(
        joined,
        list(operands.output()),
        left.size(),
        setOf(kind.showsRightKeys() ? List.of() : rightKeys),
        call.rightName());
  }

  private static LogicalPlan resolve(NamedJoin named) {
    Join join = (Join) belowProjects(named.join());
    List<Attribute> rightKeys = new ArrayList<>();
    Deque<Expression> conditions = new ArrayDeque<>(List.of(join.condition().get()));
    while (!conditions.isEmpty()) {
      Expression condition = conditions.pop();
      if (condition instanceof And) {
        conditions.addAll(list(condition.children()));
      } else if (condition instanceof EqualTo equal) {
        rightKey(equal.left(), equal.right(), join)
            .or(() -> rightKey(equal.right(), equal.left(), join))
            .ifPresent(rightKeys::add);
      }
    }
    if (rightKeys.isEmpty()) {
      return named.join();
    }
    List<Attribute> columns = list(named.join().output());
    int leftCount = (int) columns.stream().filter(join.left().outputSet()::contains).count();
    return JoinColumns.name(
        named.join(), columns, leftCount, setOf(rightKeys), named.getRightName());
  }

  /** The right column of an equality between a column of each side. */
  private static Optional<Attribute> rightKey(Expression first, Expression second, Join join) {
    return uncast(first) instanceof Attribute left
            && uncast(second) instanceof Attribute right
            && join.left().outputSet().contains(left)
            && join.right().outputSet().contains(right)
        ? Optional.of(right)
        : Optional.empty();
  }

  /** Looks through the casts that Spark adds, but not through the user's. */
  private static Expression uncast(Expression value) {
    return value instanceof Cast cast && cast.getTagValue(Cast.USER_SPECIFIED_CAST()).isEmpty()
        ? uncast(cast.child())
        : value;
  }

  /** Skips the projections that Spark puts above a node that reads hidden columns. */
  private static LogicalPlan belowProjects(LogicalPlan plan) {
    return plan instanceof Project project ? belowProjects(project.child()) : plan;
  }

  private void checkDistinct(JoinKind kind, List<Attribute> left, List<Attribute> right) {
    Optional<String> name = JoinColumns.operandName(left);
    if (name.isPresent()
        && JoinColumns.operandName(right).isPresent()
        && Names.same(
            left.get(0).qualifier().mkString("."), right.get(0).qualifier().mkString("."))) {
      throw JoinErrors.selfJoin(kind, name.get());
    }
  }

  private List<Attribute> keys(
      JoinKind kind, List<String> names, List<Attribute> columns, String side) {
    String operand = JoinColumns.operandName(columns).map(name -> "`" + name + "`").orElse(side);
    List<Attribute> keys = new ArrayList<>();
    for (String name : names) {
      List<Attribute> matches =
          columns.stream()
              .filter(column -> Names.same(column.name(), name))
              .map(JoinColumns::unmarked)
              .distinct()
              .toList();
      if (matches.size() != 1) {
        throw matches.isEmpty()
            ? JoinErrors.unknownKey(kind, name, operand, columns)
            : JoinErrors.ambiguousKey(kind, name, operand);
      }
      keys.add(matches.get(0));
    }
    return keys;
  }

  private static Join join(
      LogicalPlan left, LogicalPlan right, JoinKind kind, Option<Expression> condition) {
    return new Join(left, right, kind.joinType(), condition, JoinHint.NONE());
  }

  private static AttributeSet setOf(List<Attribute> columns) {
    return AttributeSet.apply(Scala.<Expression>seq(columns));
  }
}
