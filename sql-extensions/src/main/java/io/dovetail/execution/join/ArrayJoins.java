package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import io.dovetail.execution.operator.ClusterAndSortExec;
import io.dovetail.execution.operator.DeduplicateSortedExec;
import io.dovetail.execution.scan.ColumnScanExec;
import io.dovetail.storage.DataFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;

/** Replaces a broadcast join with an {@link ArrayJoinExec}, once its keys are known. */
final class ArrayJoins {
  private ArrayJoins() {}

  /** Empty unless a large column table is joined to close, unique integers. */
  static Optional<SparkPlan> insteadOf(BroadcastHashJoinExec join, JoinSettings settings) {
    JoinType type = join.joinType();
    boolean dropsUnmatched = type instanceof InnerLike || type instanceof LeftSemi$;
    boolean keepsAll =
        (type instanceof LeftOuter$ || type instanceof RightOuter$) && join.condition().isEmpty();
    if (!((dropsUnmatched || keepsAll)
        && sourceOf(join.streamedPlan()) instanceof ColumnScanExec scan
        && rowsOf(scan) >= settings.arrayMinTableRows()
        && join.streamedKeys().size() == 1
        && join.streamedKeys().head() instanceof Attribute key
        && (key.dataType() instanceof LongType || key.dataType() instanceof IntegerType)
        && scan.outputSet().contains(key)
        && join.buildKeys().head() instanceof Attribute matchKey
        && join.buildPlan() instanceof BroadcastQueryStageExec stage
        && fitsInArrays(stage, settings))) {
      return Optional.empty();
    }
    return KeySpan.of(stage.<HashedRelation>executeBroadcast().value())
        .filter(span -> rowsOf(scan) / settings.arrayMinRowsPerIndex() >= span.length())
        .map(span -> over(new ArrayJoinExec(key, matchKey, span, scan, stage), join.streamedPlan()))
        .map(rows -> dropsUnmatched ? matched(rows, matchKey, join) : rows)
        .map(rows -> new ProjectExec(Scala.<NamedExpression>seq(list(join.output())), rows));
  }

  /** An array join repeats no stored row, so there is then nothing to check. */
  static SparkPlan withoutNeedlessCheck(DeduplicateSortedExec check) {
    SparkPlan rows = check.children().head();
    return rows instanceof ClusterAndSortExec
            && sourceOf(rows.children().head()) instanceof ArrayJoinExec join
            && join.children().head() instanceof ColumnScanExec scan
            && scan.address().filter(check::isKeyedBy).isPresent()
        ? rows
        : check;
  }

  private static SparkPlan sourceOf(SparkPlan rows) {
    return rows instanceof ProjectExec || rows instanceof FilterExec
        ? sourceOf(rows.children().head())
        : rows;
  }

  private static long rowsOf(ColumnScanExec scan) {
    return scan.source().keys().isPresent()
        ? 0
        : scan.source().state().files().all().mapToLong(DataFile::liveRows).sum();
  }

  private static boolean fitsInArrays(BroadcastQueryStageExec stage, JoinSettings settings) {
    return stage.isMaterialized()
        && BroadcastSizes.estimateBytes(stage) <= settings.arrayMaxBroadcastBytes()
        && list(stage.output()).stream()
            .map(Attribute::dataType)
            .allMatch(MatchColumns::supportsType);
  }

  /** The filters and projections of the scan, made to carry the join's columns. */
  private static SparkPlan over(ArrayJoinExec join, SparkPlan streamed) {
    if (streamed instanceof ProjectExec project) {
      List<NamedExpression> columns = new ArrayList<>(list(project.projectList()));
      columns.addAll(join.added());
      return new ProjectExec(seq(columns), over(join, project.child()));
    }
    return streamed instanceof FilterExec filter
        ? new FilterExec(filter.condition(), over(join, filter.child()))
        : join;
  }

  /** Two filters, because the join's condition could fail on a row that has no match. */
  private static SparkPlan matched(SparkPlan rows, Attribute matchKey, BroadcastHashJoinExec join) {
    SparkPlan matched = new FilterExec(new IsNotNull(matchKey.withNullability(true)), rows);
    return join.condition().isEmpty() ? matched : new FilterExec(join.condition().get(), matched);
  }
}
