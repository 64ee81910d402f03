package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.plan.Markers;
import io.dovetail.plan.PendingWrite;
import io.dovetail.plan.Write;
import io.dovetail.plan.Write.Kind;
import io.dovetail.plan.WriteRows;
import io.dovetail.plan.WriteTarget;
import io.dovetail.table.ColumnTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.delta.OptimisticTransaction;

/**
 * Takes over UPDATE and DELETE on column tables, and on plain Delta tables the forms that Delta
 * refuses. Each becomes a query for the rows to change.
 */
public final class RecognizeUpdates extends Rule<LogicalPlan> {
  private final Tables tables;

  public RecognizeUpdates(SparkSession spark) {
    this.tables = new Tables(spark);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // Delta's REPLACE WHERE analyses a DELETE of its own within its transaction.
    if (!plan.containsPattern(TreePattern.COMMAND())
        || OptimisticTransaction.getActive().isDefined()) {
      return plan;
    }
    return plan.resolveOperatorsDown(
        Scala.rewrite(node -> {
          if (node.getTagValue(Markers.STANDARD).isDefined()) {
            return node;
          }
          if (node instanceof UpdateTable update) {
            Expression condition = Scala.optional(update.condition()).orElse(Expressions.TRUE);
            return recognize(update, Kind.UPDATE, list(update.assignments()), condition);
          }
          return node instanceof DeleteFromTable delete
              ? recognize(delete, Kind.DELETE, List.of(), delete.condition())
              : node;
        }));
  }

  private LogicalPlan recognize(
      LogicalPlan statement, Kind kind, List<Assignment> assignments, Expression condition) {
    LogicalPlan written = statement.children().head();
    Optional<LogicalPlan> from =
        marked(condition, Markers.FROM).map(select -> select.children().head());
    Optional<LogicalPlan> keys = marked(condition, Markers.KEYS);
    Expression where = keys.isPresent() || from.isPresent() ? Expressions.TRUE : condition;
    if (from.isPresent() && from.get() instanceof Filter filter) {
      where = filter.condition();
      from = Optional.of(filter.child());
    }
    TargetFinder.Found found =
        from.isPresent()
            ? new TargetFinder(tables, from.get())
                .find(written, new Mentions(assignments, where, from.get()))
            : TargetFinder.alone(tables, written);
    Optional<WriteTarget> target = tables.findWritableTarget(found.relation());
    boolean ourSyntax =
        from.isPresent()
            || keys.isPresent()
            || assignments.stream()
                .anyMatch(each -> Assignments.findRowField(each.value()).isPresent());
    if (target.isEmpty() && ourSyntax) {
      // Spark reports a missing table; whatever it can resolve is not a Delta table.
      return new PendingWrite(
          found.relation(),
          resolved -> {
            throw WriteErrors.notDelta(
                kind + " with a source", found.alias().orElseGet(() -> Names.ofTarget(written)));
          });
    }
    if (target.isEmpty()
        || !(ourSyntax || target.get().isColumnTable() || SubqueryExpression.hasSubquery(where))) {
      return statement;
    }

    if (from.isPresent()) {
      // Spark's parser has put the privilege on the name after the keyword, which may be an alias.
      tables.checkPrivileges(
          target.get(),
          kind == Kind.UPDATE ? TableWritePrivilege.UPDATE : TableWritePrivilege.DELETE);
    }
    LogicalPlan rows = new Filter(where, found.relations());
    if (kind == Kind.UPDATE) {
      Assignments set = new Assignments(target.get(), names(found, written), assignments);
      return new PendingWrite(Plans.project(set.values(), rows), set);
    }
    return keys.isPresent()
        ? deleteKeys(target.get(), found.relations(), keys.get())
        : delete(target.get(), rows);
  }

  private static LogicalPlan delete(WriteTarget target, LogicalPlan rows) {
    return new PendingWrite(
        Plans.project(List.of(), rows),
        resolved -> {
          TargetChecks.check(resolved);
          return WriteRows.of(target, Write.of(Kind.DELETE, List.of()), resolved);
        });
  }

  private static LogicalPlan deleteKeys(WriteTarget target, LogicalPlan stored, LogicalPlan query) {
    ColumnTable table = target.table();
    if (!table.hasKey()) {
      throw WriteErrors.noKey("DELETE FROM with a query", table);
    }
    return new PendingWrite(
        query,
        resolved -> {
          List<NamedExpression> keys = new ArrayList<>();
          for (int column : table.key()) {
            String name = table.schema().apply(column).name();
            List<Attribute> given =
                Plans.output(resolved).stream()
                    .filter(each -> Names.same(each.name(), name))
                    .toList();
            if (given.size() != 1) {
              throw WriteErrors.missingKey(table, name);
            }
            keys.add(
                new ColumnValues(table).store(column, given.get(0), ColumnValues.Fields.BY_NAME));
          }
          LogicalPlan source = Plans.project(keys, resolved);
          Expression same =
              Expressions.pairwise(
                  ColumnTable.pick(Plans.output(stored), table.key()),
                  Plans.output(source),
                  EqualTo::new);
          return delete(target, Plans.semiJoin(stored, source, same));
        });
  }

  /** The query in the marker that the parser leaves for our syntax. */
  private static Optional<LogicalPlan> marked(Expression condition, String marker) {
    return condition instanceof UnresolvedFunction call
            && list(call.nameParts()).equals(List.of(marker))
            && call.arguments().size() == 1
            && call.arguments().head() instanceof ScalarSubquery query
        ? Optional.of(query.plan())
        : Optional.empty();
  }

  /** The names that may qualify a SET column. */
  private static List<List<String>> names(TargetFinder.Found found, LogicalPlan written) {
    List<List<String>> names = new ArrayList<>();
    found.alias().ifPresent(alias -> names.add(List.of(alias)));
    if (names.isEmpty()) {
      names.add(list(found.relation().output().head().qualifier()));
      if (written instanceof UnresolvedRelation relation) {
        names.add(list(relation.multipartIdentifier()));
      }
    }
    return names;
  }
}
