package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import io.dovetail.execution.scan.ColumnScanExec;
import io.dovetail.execution.scan.ScanStrategy;
import io.dovetail.plan.ColumnScan;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/**
 * Plans joins and aggregates on a column table's bucket columns so that the table is not shuffled.
 *
 * <p>Spark plans from the top. An operator that can use a table's buckets leaves a tag on the
 * table's scan, and that decides how the scan is planned when its turn comes. Other scans stay free
 * to split and balance their files.
 */
public final class BucketStrategy extends SparkStrategy {
  /** Read the table by bucket, in the order of so many sort columns. */
  private static final TreeNodeTag<Integer> BY_BUCKET = new TreeNodeTag<>("dovetail_by_bucket");

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    Optional<SparkPlan> planned = Optional.empty();
    if (plan instanceof Join && plan.exists(ColumnScan.class::isInstance)) {
      planned = EquiJoin.of(plan).flatMap(this::planJoin);
    } else if (plan instanceof Aggregate aggregate) {
      Layout.covered(aggregate.child(), list(aggregate.groupingExpressions())).stream()
          .findFirst()
          .ifPresent(layout -> readByBucket(layout, layout.hashedCount()));
    } else {
      planned = scanUnder(plan).flatMap(scan -> planScan(plan, scan));
    }
    return seq(planned.stream().toList());
  }

  private Optional<SparkPlan> planJoin(EquiJoin equi) {
    Join join = equi.join();
    if (prepareForWrite(equi) || !equi.canMerge()) {
      return Optional.empty();
    }
    Optional<Colocated> colocated = Colocated.of(equi);
    if (!equi.prefersMerge() && colocated.filter(Colocated::beatsBroadcast).isEmpty()) {
      return Optional.empty();
    }
    if (colocated.isPresent()) {
      return colocated
          .flatMap(BatchJoin::of)
          .map(BatchJoin::byBucket)
          .or(() -> colocated.map(this::mergeBuckets));
    }
    Optional<Layout> left = Layout.covered(join.left(), equi.leftKeys()).stream().findFirst();
    Optional<Layout> right = Layout.covered(join.right(), equi.rightKeys()).stream().findFirst();
    explainShuffle(join.left(), equi.leftKeys());
    explainShuffle(join.right(), equi.rightKeys());
    if (left.isPresent()
        && (right.isEmpty() || EquiJoin.bytes(join.left()) >= EquiJoin.bytes(join.right()))) {
      return Optional.of(shuffleOtherSide(equi, left.get(), equi.leftKeys()));
    }
    return right.map(layout -> shuffleOtherSide(equi, layout, equi.rightKeys()));
  }

  private SparkPlan mergeBuckets(Colocated colocated) {
    readByBucket(colocated.left(), colocated.sorted());
    readByBucket(colocated.right(), colocated.sorted());
    return merge(colocated.join(), colocated.left());
  }

  private SparkPlan shuffleOtherSide(EquiJoin equi, Layout kept, List<Expression> keys) {
    List<Integer> positions = kept.positionsIn(keys);
    readByBucket(kept, positions.size());
    return merge(equi.leading(positions), kept);
  }

  private SparkPlan merge(EquiJoin equi, Layout layout) {
    return equi.merge(
        layout.hashedCount(), planLater(equi.join().left()), planLater(equi.join().right()));
  }

  /**
   * Whether the join finds the rows for an UPDATE or DELETE, which another strategy plans. That one
   * needs its source in the target's buckets, and a colocated source already is.
   */
  private static boolean prepareForWrite(EquiJoin equi) {
    Join join = equi.join();
    Optional<Layout> left = writeTarget(join.left());
    Optional<Layout> right = writeTarget(join.right());
    left.ifPresent(target ->
        Layout.of(join.right())
            .forEach(source ->
                Colocated.of(equi, target, source)
                    .ifPresent(both -> readByBucket(source, both.sorted()))));
    right.ifPresent(target ->
        Layout.of(join.left())
            .forEach(source ->
                Colocated.of(equi, source, target)
                    .ifPresent(both -> readByBucket(source, both.sorted()))));
    return left.isPresent() || right.isPresent();
  }

  private static Optional<Layout> writeTarget(LogicalPlan side) {
    return scanUnder(side)
        .filter(scan -> scan.address().isPresent() && scan.state().files().isLaidOut())
        .map(Layout::stored);
  }

  private static void readByBucket(Layout layout, int sorted) {
    ColumnScan scan = layout.scan();
    scan.setTagValue(
        BY_BUCKET, Math.max(sorted, Scala.optional(scan.getTagValue(BY_BUCKET)).orElse(0)));
  }

  /** Notes, for EXPLAIN, why a table would be shuffled if it is not read by bucket. */
  private static void explainShuffle(LogicalPlan side, List<Expression> keys) {
    Optional<ColumnScan> scan = scanUnder(side);
    if (scan.isPresent()) {
      String reason =
          Layout.getUnsupportedReason(scan.get())
              .orElse(
                  Layout.covered(side, keys).isEmpty()
                      ? "the join's keys do not hold the bucket columns in their own types"
                      : "the other side has another layout");
      scan.get().setTagValue(ColumnScanExec.NOTE, "shuffled because " + reason);
    }
  }

  private static Optional<SparkPlan> planScan(LogicalPlan plan, ColumnScan scan) {
    Optional<Integer> sorted = Scala.optional(scan.getTagValue(BY_BUCKET));
    Optional<String> note = Scala.optional(scan.getTagValue(ColumnScanExec.NOTE));
    if (sorted.isEmpty() && note.isEmpty()) {
      return Optional.empty();
    }
    UnaryOperator<SparkPlan> arrange =
        node -> {
          if (node instanceof ColumnScanExec && sorted.isPresent()) {
            return readBuckets(node, Layout.stored(scan), sorted.get());
          } else if (node instanceof ColumnScanExec) {
            node.setTagValue(ColumnScanExec.NOTE, note.get());
          }
          return node;
        };
    return Scala.optional(new ScanStrategy().apply(plan).headOption())
        .map(planned -> planned.transformUp(Scala.rewrite(arrange)));
  }

  /**
   * The tag can outlive the operator that set it, as in the plan of a {@link KeySample}, so the
   * scan may not read all of the first {@code sortedCount} sort columns.
   */
  private static SparkPlan readBuckets(SparkPlan scan, Layout layout, int sortedCount) {
    List<Attribute> keys =
        layout.sortColumns().stream()
            .limit(sortedCount)
            .takeWhile(scan.outputSet()::contains)
            .toList();
    return keys.size() < layout.hashedCount()
        ? scan
        : new ReadBucketsExec(seq(keys), /* ranges= */ Scala.none(), scan);
  }

  private static Optional<ColumnScan> scanUnder(LogicalPlan plan) {
    if (plan instanceof Project || plan instanceof Filter) {
      return scanUnder(plan.children().head());
    }
    return plan instanceof ColumnScan scan ? Optional.of(scan) : Optional.empty();
  }
}
