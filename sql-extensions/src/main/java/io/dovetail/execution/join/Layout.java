package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;

import io.dovetail.plan.ColumnScan;
import io.dovetail.storage.TableFiles;
import io.dovetail.table.ColumnTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.SparkSession;

/**
 * A column table beneath a plan whose buckets the plan's result would keep, if the table were read
 * by bucket. It is a forecast: where it is wrong, Spark adds the exchange or sort that is missing.
 *
 * @param sortColumns the first of the table's sort columns as the result names them; at least the
 *     hashed ones
 */
record Layout(ColumnScan scan, List<Attribute> sortColumns) {
  /** With fewer buckets, a shuffle onto all cores is the faster way. */
  private static final int MAX_CORES_PER_BUCKET = 4;

  static List<Layout> of(LogicalPlan plan) {
    if (plan instanceof ColumnScan scan) {
      return getUnsupportedReason(scan).isPresent() || scan.address().isPresent()
          ? List.of()
          : List.of(stored(scan));
    } else if (plan instanceof Filter filter) {
      return of(filter.child());
    } else if (plan instanceof Project project) {
      return renamed(of(project.child()), list(project.projectList()));
    } else if (plan instanceof Aggregate aggregate) {
      return renamed(
          covered(aggregate.child(), list(aggregate.groupingExpressions())),
          list(aggregate.aggregateExpressions()));
    }
    return EquiJoin.of(plan).map(Layout::afterJoin).orElse(List.of());
  }

  static Layout stored(ColumnScan scan) {
    return new Layout(scan, ColumnTable.pick(scan.columns(), scan.state().table().sortColumns()));
  }

  /** The layouts of a plan whose hashed columns are all among some keys. */
  static List<Layout> covered(LogicalPlan plan, List<Expression> keys) {
    return of(plan).stream().filter(layout -> layout.isCoveredBy(keys)).toList();
  }

  /** Why a table cannot be read by bucket for any join. */
  static Optional<String> getUnsupportedReason(ColumnScan scan) {
    TableFiles files = scan.state().files();
    int cores = SparkSession.active().sparkContext().defaultParallelism();
    if (!files.table().isBucketed()) {
      return Optional.of("the table has no buckets");
    } else if (!files.isLaidOut()) {
      return Optional.of("some files are outside the layout until OPTIMIZE");
    } else if (files.table().buckets() * MAX_CORES_PER_BUCKET < cores) {
      return Optional.of("too few buckets for " + cores + " cores");
    }
    return Optional.empty();
  }

  ColumnTable table() {
    return scan.state().table();
  }

  int hashedCount() {
    return table().bucketColumns().size();
  }

  /** Whether so many sort columns hold the table's whole key. */
  boolean identifiesRows(int count) {
    return table().hasKey() && count == table().sortColumns().size();
  }

  boolean isCoveredBy(List<Expression> keys) {
    return positionsIn(keys).size() >= hashedCount();
  }

  /** Where each sort column is among the keys, up to the first that is not. */
  List<Integer> positionsIn(List<Expression> keys) {
    return sortColumns.stream()
        .map(column ->
            IntStream.range(0, keys.size())
                .filter(i -> keys.get(i).semanticEquals(column))
                .findFirst()
                .orElse(-1))
        .takeWhile(position -> position >= 0)
        .toList();
  }

  private static List<Layout> afterJoin(EquiJoin equi) {
    Join join = equi.join();
    Optional<LogicalPlan> broadcast = equi.broadcastSide();
    if (broadcast.isPresent()) {
      return of(equi.otherSide(broadcast.get()));
    }
    List<Layout> kept = new ArrayList<>();
    if (equi.prefersMerge() && equi.keepsLeftLayout()) {
      kept.addAll(covered(join.left(), equi.leftKeys()));
    }
    if (equi.prefersMerge() && equi.keepsRightLayout()) {
      kept.addAll(covered(join.right(), equi.rightKeys()));
    }
    return kept;
  }

  private static List<Layout> renamed(List<Layout> layouts, List<NamedExpression> results) {
    List<Layout> kept = new ArrayList<>();
    for (Layout layout : layouts) {
      List<Attribute> names =
          layout.sortColumns.stream()
              .map(column -> nameIn(results, column))
              .takeWhile(Optional::isPresent)
              .map(Optional::get)
              .toList();
      if (names.size() >= layout.hashedCount()) {
        kept.add(new Layout(layout.scan, names));
      }
    }
    return kept;
  }

  private static Optional<Attribute> nameIn(List<NamedExpression> results, Attribute column) {
    return results.stream()
        .filter(result ->
            column.semanticEquals(
                result instanceof Alias alias ? alias.child() : (Expression) result))
        .map(NamedExpression::toAttribute)
        .findFirst();
  }
}
