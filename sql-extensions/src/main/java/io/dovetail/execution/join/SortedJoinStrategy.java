package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.execution.scan.Selection;
import io.dovetail.plan.ColumnScan;
import io.dovetail.plan.Markers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Seq;

/**
 * Plans a join whose result is required in the order of its keys. Spark would run the join twice,
 * first to sample, and then shuffle and sort its result. Here the key ranges come from the inputs,
 * so the join runs once.
 *
 * <p>It plans {@code sej}, and JOIN ... ORDER BY between colocated tables.
 */
public final class SortedJoinStrategy extends SparkStrategy {
  /** The tag on a sort whose result a LIMIT or OFFSET shuffles into one partition. */
  private static final TreeNodeTag<Boolean> UNDER_LIMIT = new TreeNodeTag<>("dovetail_under_limit");

  private final SparkSession spark;

  public SortedJoinStrategy(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof GlobalLimit || plan instanceof Offset) {
      tagSortUnderLimit(plan.children().head());
    }
    if (!(plan instanceof Sort sort)
        || !sort.global()
        || sort.getTagValue(UNDER_LIMIT).isDefined()) {
      return seq();
    }
    if (sort.getTagValue(Markers.SORTED_JOIN).isEmpty()
        && !sort.exists(ColumnScan.class::isInstance)) {
      return seq();
    }
    Selection selection = Selection.of(sort.child());
    return seq(
        EquiJoin.of(selection.source())
            .filter(EquiJoin::isInner)
            .flatMap(join -> plan(sort, selection, join))
            .stream()
            .toList());
  }

  /**
   * A shuffle returns its blocks in any order. Spark sorts again after the shuffle of a LIMIT or
   * OFFSET, but only above its own global sort, so that sort must stay. A LIMIT or OFFSET at the
   * root of a query reads the partitions in order, and is never passed to this strategy.
   */
  private static void tagSortUnderLimit(LogicalPlan plan) {
    if (plan instanceof Sort) {
      plan.setTagValue(UNDER_LIMIT, true);
    } else if (plan instanceof LocalLimit
        || plan instanceof Project
        || plan instanceof Filter
        || plan instanceof BaseEvalPython) {
      tagSortUnderLimit(plan.children().head());
    }
  }

  private Optional<SparkPlan> plan(Sort sort, Selection selection, EquiJoin join) {
    List<SortOrder> order = list(sort.order());
    if (!order.stream().allMatch(SortOrder::isAscending)) {
      return Optional.empty();
    }
    List<Expression> sortKeys =
        order.stream().map(key -> selection.definition(key.child())).toList();
    Optional<Colocated> colocated = Colocated.of(join).filter(both -> !join.hasOtherHint());
    Optional<SparkPlan> merged =
        colocated
            .filter(both -> startsWith(both, sortKeys))
            .flatMap(BatchJoin::of)
            .flatMap(batches -> batches.inKeyOrder(spark));
    if (merged.isPresent()) {
      return merged.map(selection::over);
    }
    List<Integer> positions = sortKeys.stream().map(join::positionOf).toList();
    if (sort.getTagValue(Markers.SORTED_JOIN).isEmpty() || positions.contains(-1)) {
      return Optional.empty();
    }
    join.join().setTagValue(Markers.SORTED_JOIN, true);
    if (join.prefersMerge() && colocated.isEmpty()) {
      List<Integer> distinct = positions.stream().distinct().toList();
      return Optional.of(selection.over(joinInRanges(join.leading(distinct), distinct.size())));
    }
    return Optional.of(sortResult(sort, join.leading(positions)));
  }

  private static boolean startsWith(Colocated colocated, List<Expression> sortKeys) {
    return sortKeys.size() <= colocated.sorted()
        && IntStream.range(0, sortKeys.size())
            .allMatch(i -> colocated.join().positionOf(sortKeys.get(i)) == i);
  }

  /**
   * Shuffles both inputs by the same ranges of their first keys. The merge join is then in order.
   */
  private SparkPlan joinInRanges(EquiJoin equi, int width) {
    Join join = equi.join();
    // The larger input decides the balance, unless reading it means running a query again.
    LogicalPlan larger =
        EquiJoin.bytes(join.left()) >= EquiJoin.bytes(join.right()) ? join.left() : join.right();
    LogicalPlan sampled =
        Selection.of(larger).source().children().isEmpty() ? larger : equi.otherSide(larger);
    KeyRanges ranges = ranges(equi, sampled, width);
    return equi.merge(
        /* hashedKeys= */ 0,
        shuffle(planLater(join.left()), equi.leftKeys().subList(0, width), ranges),
        shuffle(planLater(join.right()), equi.rightKeys().subList(0, width), ranges));
  }

  /** For a join that needs no shuffle of its own: runs it once and sorts its result. */
  private SparkPlan sortResult(Sort sort, EquiJoin equi) {
    Join join = equi.join();
    LogicalPlan smaller =
        EquiJoin.bytes(join.left()) < EquiJoin.bytes(join.right()) ? join.left() : join.right();
    int width = sort.order().size();
    List<Expression> keys = new ArrayList<>();
    for (SortOrder key : list(sort.order())) {
      DataType type = equi.leftKeys().get(keys.size()).dataType();
      keys.add(key.dataType().sameType(type) ? key.child() : Expressions.cast(key.child(), type));
    }
    SparkPlan shuffled = shuffle(planLater(sort.child()), keys, ranges(equi, smaller, width));
    return new SortExec(sort.order(), /* global= */ false, shuffled, /* testSpillFrequency= */ 0);
  }

  private static SparkPlan shuffle(SparkPlan rows, List<Expression> keys, KeyRanges ranges) {
    return new KeyRangeExchangeExec(seq(keys), ranges, rows);
  }

  @SuppressWarnings("ReferenceEquality")
  private KeyRanges ranges(EquiJoin equi, LogicalPlan sampled, int width) {
    List<Expression> keys =
        (sampled == equi.join().left() ? equi.leftKeys() : equi.rightKeys()).subList(0, width);
    int maxRanges =
        Math.max(KeyRanges.neededFor(spark, 0), spark.sessionState().conf().numShufflePartitions());
    // A row takes several times as many bytes in a sorter as in a file.
    int count = Math.min(maxRanges, KeyRanges.neededFor(spark, 4 * equi.inputBytes()));
    return new KeyRanges(keys, count, new KeySample(spark, sampled, keys));
  }
}
