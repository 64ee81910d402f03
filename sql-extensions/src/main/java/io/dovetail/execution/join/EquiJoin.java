package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Scala;
import io.dovetail.compat.Singletons;
import io.dovetail.plan.Markers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.optimizer.JoinSelectionHelper;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/** A join, with its condition split into pairs of equal keys and the rest. */
record EquiJoin(
    Join join, List<Expression> leftKeys, List<Expression> rightKeys, Option<Expression> rest) {
  private static final JoinSelectionHelper SPARK = Singletons.joinSelection();

  static Optional<EquiJoin> of(LogicalPlan plan) {
    if (!(plan instanceof Join join) || join.isStreaming()) {
      return Optional.empty();
    }
    return Scala.optional(ExtractEquiJoinKeys.unapply(join))
        .filter(parts -> RowOrdering.isOrderable(parts._2()))
        .map(parts -> new EquiJoin(join, list(parts._2()), list(parts._3()), parts._4()));
  }

  /** The side that Spark would broadcast, if any. */
  Optional<LogicalPlan> broadcastSide() {
    SQLConf conf = SQLConf.get();
    if (!SPARK.canPlanAsBroadcastHashJoin(join, conf)) {
      return Optional.empty();
    }
    return Scala.optional(SPARK.getBroadcastBuildSide(join, /* hintOnly= */ true, conf))
        .or(() -> Scala.optional(SPARK.getBroadcastBuildSide(join, /* hintOnly= */ false, conf)))
        .map(side -> Singletons.isLeft(side) ? join.left() : join.right());
  }

  /** Whether the join can be a merge, and Spark would not rather broadcast a side. */
  boolean prefersMerge() {
    return canMerge() && !SPARK.canPlanAsBroadcastHashJoin(join, SQLConf.get());
  }

  /** False if a hint, the kind of join or a broadcast that has started asks for another way. */
  boolean canMerge() {
    return !hasOtherHint()
        && !Singletons.isLeftSingle(join.joinType())
        && !join.children().exists(EquiJoin::isBroadcastStage);
  }

  /** Whether adaptive execution has broadcast {@code plan}. Only a broadcast join can read it. */
  static boolean isBroadcastStage(LogicalPlan plan) {
    return plan instanceof LogicalQueryStage stage
        && stage.physicalPlan() instanceof BroadcastQueryStageExec;
  }

  boolean hasOtherHint() {
    JoinHint hint = join.hint();
    return SPARK.hintToBroadcastLeft(hint)
        || SPARK.hintToBroadcastRight(hint)
        || SPARK.hintToShuffleHashJoin(hint)
        || SPARK.hintToShuffleReplicateNL(hint);
  }

  /** Whether a merge join's result is partitioned as its left input is. */
  boolean keepsLeftLayout() {
    return !Singletons.isRightOuter(join.joinType()) && !Singletons.isFullOuter(join.joinType());
  }

  boolean keepsRightLayout() {
    return isInner() || Singletons.isRightOuter(join.joinType());
  }

  @SuppressWarnings("ReferenceEquality")
  LogicalPlan otherSide(LogicalPlan side) {
    return side == join.left() ? join.right() : join.left();
  }

  static double bytes(LogicalPlan side) {
    return side.stats().sizeInBytes().doubleValue();
  }

  double inputBytes() {
    return bytes(join.left()) + bytes(join.right());
  }

  /** The pair of keys that orders rows as this value does, or -1. */
  int positionOf(Expression value) {
    return IntStream.range(0, leftKeys.size())
        .filter(i ->
            Expressions.unwidened(leftKeys.get(i)).semanticEquals(value)
                || Expressions.unwidened(rightKeys.get(i)).semanticEquals(value))
        .findFirst()
        .orElse(-1);
  }

  boolean isInner() {
    return join.joinType() instanceof InnerLike;
  }

  /** The same join with the pairs at these positions first, in this order. */
  EquiJoin leading(List<Integer> positions) {
    List<Integer> order =
        Stream.concat(
                positions.stream(),
                IntStream.range(0, leftKeys.size()).boxed().filter(i -> !positions.contains(i)))
            .toList();
    return new EquiJoin(
        join,
        order.stream().map(leftKeys::get).toList(),
        order.stream().map(rightKeys::get).toList(),
        rest);
  }

  /** The same join with only so many pairs as keys, and the others as part of the rest. */
  EquiJoin onFirst(int count) {
    List<Expression> others = new ArrayList<>();
    for (int i = count; i < leftKeys.size(); i++) {
      others.add(new EqualTo(leftKeys.get(i), rightKeys.get(i)));
    }
    Scala.optional(rest).ifPresent(others::add);
    return new EquiJoin(
        join,
        leftKeys.subList(0, count),
        rightKeys.subList(0, count),
        others.isEmpty() ? Scala.none() : Scala.some(JoinConditions.combineInOrder(others)));
  }

  /** A merge join of the two planned sides. See {@link AlignedJoinExec} for {@code hashedKeys}. */
  SparkPlan merge(int hashedKeys, SparkPlan left, SparkPlan right) {
    AlignedJoinExec.Matches matches =
        join.getTagValue(Markers.SORTED_JOIN).isDefined()
            ? AlignedJoinExec.Matches.SPILLED
            : AlignedJoinExec.Matches.ON_HEAP;
    return new AlignedJoinExec(
        seq(leftKeys), seq(rightKeys), join.joinType(), rest, hashedKeys, matches, left, right);
  }
}
