package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.compat.Singletons;
import io.dovetail.execution.operator.BucketExchangeExec;
import io.dovetail.execution.scan.ScanStrategy;
import io.dovetail.plan.ColumnScan;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.LogicalQueryStage;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;

/**
 * Finds the rows for an UPDATE, DELETE or MERGE by searching sorted keys, when its join fixes the
 * bucket columns. Only the other side is shuffled, and only matching rows are read.
 */
public final class LookupJoinStrategy extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (!(plan instanceof Join join)
        || join.condition().isEmpty()
        || !join.condition().get().deterministic()) {
      return seq();
    }
    Optional<SparkPlan> lookup = Optional.empty();
    if (join.joinType() instanceof InnerLike) {
      lookup =
          planLookup(join, join.left(), join.right())
              .or(() -> planLookup(join, join.right(), join.left()));
    } else if (Singletons.isLeftSemi(join.joinType())) {
      lookup = planLookup(join, join.left(), join.right());
    } else if (Singletons.isLeftOuter(join.joinType())) {
      lookup = planLookup(join, join.right(), join.left());
    }
    return seq(lookup.stream().toList());
  }

  private Optional<SparkPlan> planLookup(Join join, LogicalPlan target, LogicalPlan source) {
    Optional<ScanStrategy.Read> found =
        ScanStrategy.Read.of(target).filter(read -> isSearchable(read, source));
    if (found.isEmpty()) {
      return Optional.empty();
    }
    ScanStrategy.Read read = found.get();
    ColumnScan scan = read.scan();
    ColumnTable table = scan.state().table();
    List<Expression> conditions = JoinConditions.listKeysFirst(join);
    List<Attribute> storedKeys = new ArrayList<>();
    List<NamedExpression> sourceKeys = new ArrayList<>();
    for (Attribute column : ColumnTable.<Attribute>pick(scan.columns(), table.sortColumns())) {
      Optional<Expression> value =
          conditions.stream()
              .flatMap(each -> findKeyValue(column, each, source).stream())
              .findFirst();
      if (value.isEmpty()) {
        break;
      }
      storedKeys.add(column);
      sourceKeys.add(Expressions.named("key", value.get()));
    }
    if (storedKeys.size() < table.bucketColumns().size()) {
      return Optional.empty();
    }
    List<Expression> residual = new ArrayList<>(read.conditions());
    residual.addAll(conditions);
    List<Expression> used = new ArrayList<>(residual);
    used.addAll(Plans.output(target));
    List<Attribute> fetched =
        read.getReferencedColumns(used).stream()
            .filter(column -> !storedKeys.contains(column) && scan.columns().contains(column))
            .toList();
    List<Attribute> keys = sourceKeys.stream().map(NamedExpression::toAttribute).toList();
    sourceKeys.addAll(list(source.output()));
    SparkPlan keyed = new ProjectExec(seq(sourceKeys), planLater(source));
    return Optional.of(
        new LookupJoinExec(
            join.output(),
            seq(
                Stream.of(storedKeys, fetched, List.of(scan.address().orElseThrow()))
                    .flatMap(List::stream)
                    .toList()),
            JoinConditions.combineInOrder(residual),
            new LookupJoinExec.Target(scan.state().files(), storedKeys.size(), join.joinType()),
            mayBeInBuckets(source)
                ? keyed
                : new BucketExchangeExec(
                    Scala.<Expression>seq(keys.subList(0, table.bucketColumns().size())),
                    table.buckets(),
                    seq(Expressions.ascending(keys)),
                    keyed)));
  }

  /** For such a source, Spark adds a shuffle only if one is needed. */
  private static boolean mayBeInBuckets(LogicalPlan source) {
    return source.exists(node -> node instanceof ColumnScan || node instanceof LogicalQueryStage);
  }

  private static boolean isSearchable(ScanStrategy.Read read, LogicalPlan source) {
    ColumnScan scan = read.scan();
    return scan.address().isPresent()
        && scan.state().files().isLaidOut()
        && Settings.of(SparkSession.active()).keyLookup()
        && read.projection().stream().allMatch(Attribute.class::isInstance)
        && read.conditions().stream().allMatch(Expression::deterministic)
        && !(source instanceof LogicalQueryStage stage
            && stage.physicalPlan() instanceof BroadcastQueryStageExec)
        && !isCheaperToBroadcast(scan, source);
  }

  /** Shuffling a large source to change a small table would be a waste. */
  private static boolean isCheaperToBroadcast(ColumnScan scan, LogicalPlan source) {
    long threshold = SQLConf.get().autoBroadcastJoinThreshold();
    return scan.stats().sizeInBytes().doubleValue() <= threshold
        && !source.exists(LogicalQueryStage.class::isInstance)
        && list(source.collectLeaves()).stream()
            .anyMatch(leaf -> leaf.stats().sizeInBytes().doubleValue() > 10.0 * threshold);
  }

  /** The value, in the column's type, to which a condition ties a stored column. */
  private static Optional<Expression> findKeyValue(
      Attribute column, Expression condition, LogicalPlan source) {
    if (!(condition instanceof EqualTo equal)) {
      return Optional.empty();
    }
    return matchOperands(column, equal.left(), equal.right(), source)
        .or(() -> matchOperands(column, equal.right(), equal.left(), source));
  }

  private static Optional<Expression> matchOperands(
      Attribute column, Expression stored, Expression value, LogicalPlan source) {
    if (!value.references().subsetOf(source.outputSet())) {
      return Optional.empty();
    }
    if (stored.semanticEquals(column)) {
      return Optional.of(value);
    }
    return Expressions.unwidened(stored).semanticEquals(column)
        ? Optional.of(Expressions.tryCast(value, column.dataType()))
        : Optional.empty();
  }
}
