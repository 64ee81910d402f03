package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Scala;
import io.dovetail.execution.scan.ScanStrategy;
import io.dovetail.execution.scan.Selection;
import io.dovetail.merge.SortedJoiner;
import io.dovetail.parquet.BatchSizes;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.TableFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Plans an inner join of two colocated tables as a {@link BatchJoinExec}. What stands between the
 * scans and the join works on rows, so it moves above the join. That adds no work, since no row of
 * one side meets more than one of the other.
 */
final class BatchJoin {
  /** Limits on a merge of all buckets, where a task reads each file and each column at once. */
  private static final int MAX_OPEN_COLUMNS = 4000;

  private static final int MAX_FILE_READS = 200_000;
  private static final long MAX_OPEN_BYTES = 192L << 20;

  /** A table's scan, and the filters and projection on it. */
  private record Side(
      Layout layout,
      Seq<Attribute> keys,
      SparkPlan scan,
      List<Expression> filters,
      List<NamedExpression> columns) {
    @SuppressWarnings("ReferenceEquality")
    static Optional<Side> of(LogicalPlan plan, Layout layout, int width) {
      Selection selection = Selection.of(plan);
      TableFiles files = layout.scan().state().files();
      if (selection.source() != layout.scan()
          || !selection.isDeterministic()
          || !ReadBucketsExec.canMerge(files)) {
        return Optional.empty();
      }
      SparkPlan planned = new ScanStrategy().apply(plan).head();
      List<NamedExpression> columns = list(planned.output());
      List<Expression> filters = new ArrayList<>();
      if (planned instanceof ProjectExec project) {
        columns = list(project.projectList());
        planned = project.child();
      }
      if (planned instanceof FilterExec filter) {
        filters.addAll(Expressions.conjuncts(filter.condition()));
        planned = filter.child();
      }
      Seq<Attribute> keys = seq(Layout.stored(layout.scan()).sortColumns().subList(0, width));
      return Optional.of(new Side(layout, keys, planned, filters, columns));
    }

    boolean canBeBuffered() {
      return layout.identifiesRows(keys.size()) && SortedJoiner.canBuffer(scan.schema());
    }

    TableFiles files() {
      return layout.scan().state().files();
    }

    long rows() {
      return files().liveRows();
    }

    SparkPlan read(Option<KeyRanges> ranges) {
      return new ReadBucketsExec(keys, ranges, scan);
    }
  }

  private final EquiJoin join;
  private final Side left;
  private final Side right;
  private final Side streamedSide;
  private final Side bufferedSide;

  private BatchJoin(EquiJoin join, Side left, Side right) {
    this.join = join;
    this.left = left;
    this.right = right;
    boolean buffersLeft =
        left.canBeBuffered() && (!right.canBeBuffered() || left.rows() < right.rows());
    this.streamedSide = buffersLeft ? right : left;
    this.bufferedSide = buffersLeft ? left : right;
  }

  static Optional<BatchJoin> of(Colocated colocated) {
    EquiJoin join = colocated.join();
    if (!join.isInner()) {
      return Optional.empty();
    }
    return Side.of(join.join().left(), colocated.left(), colocated.sorted())
        .flatMap(left ->
            Side.of(join.join().right(), colocated.right(), colocated.sorted())
                .map(right -> new BatchJoin(join, left, right)))
        .filter(batch -> batch.bufferedSide.canBeBuffered());
  }

  /** The join with one partition for each bucket. */
  SparkPlan byBucket() {
    return finish(joinBuckets(Scala.none()));
  }

  /** The join in one total order of its keys. Empty if that would keep too many files open. */
  Optional<SparkPlan> inKeyOrder(SparkSession spark) {
    int count = KeyRanges.neededFor(spark, join.inputBytes());
    long files = streamedSide.files().all().count() + bufferedSide.files().all().count();
    long columns =
        streamedSide.files().all().count() * streamedSide.scan().output().size()
            + bufferedSide.files().all().count() * bufferedSide.scan().output().size();
    long tails =
        Stream.concat(streamedSide.files().all(), bufferedSide.files().all())
            .mapToLong(DataFile::tailBytes)
            .sum();
    if (columns > MAX_OPEN_COLUMNS
        || BatchSizes.estimateMergeBytes(
                Stream.concat(streamedSide.files().all(), bufferedSide.files().all()))
            > MAX_OPEN_BYTES
        || files * count > MAX_FILE_READS
        || tails / 2 > spark.sessionState().conf().filesMaxPartitionBytes()) {
      return Optional.empty();
    }
    Side larger = streamedSide.rows() >= bufferedSide.rows() ? streamedSide : bufferedSide;
    KeyRanges ranges =
        new KeyRanges(
            list(streamedSide.keys()),
            count,
            new BucketSample(larger.files(), streamedSide.keys().size()));
    return Optional.of(
        finish(new MergeBucketsExec(streamedSide.keys(), ranges, joinBuckets(Scala.some(ranges)))));
  }

  private SparkPlan joinBuckets(Option<KeyRanges> ranges) {
    return new BatchJoinExec(
        streamedSide.keys(),
        bufferedSide.keys(),
        streamedSide.read(ranges),
        bufferedSide.read(ranges));
  }

  private SparkPlan finish(SparkPlan joined) {
    List<Expression> filters =
        Stream.concat(left.filters().stream(), right.filters().stream()).toList();
    List<NamedExpression> columns =
        Stream.concat(left.columns().stream(), right.columns().stream()).toList();
    List<Expression> conditions = list(join.rest().toList());
    return Selection.filter(
        conditions, new ProjectExec(seq(columns), Selection.filter(filters, joined)));
  }
}
