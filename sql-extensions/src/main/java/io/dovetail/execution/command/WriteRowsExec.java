package io.dovetail.execution.command;

import static java.util.Objects.requireNonNull;

import io.dovetail.compat.CommandExec;
import io.dovetail.compat.Scala;
import io.dovetail.execution.write.QueryEvents;
import io.dovetail.execution.write.StandardStatements;
import io.dovetail.execution.write.WriteSummary;
import io.dovetail.execution.write.WriteSummary.WriteMetric;
import io.dovetail.log.ReplayToken;
import io.dovetail.plan.Write;
import io.dovetail.plan.WriteRows;
import io.dovetail.plan.WriteTarget;
import io.dovetail.runtime.Metrics;
import io.dovetail.runtime.OtherExtensions;
import io.dovetail.runtime.SessionCopy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.collection.immutable.Seq;

/** The operator of a write, with its result row and its metrics. */
public final class WriteRowsExec extends CommandExec {
  /** Wraps the logical statement, so that Spark does not take it for a part of this plan. */
  public record Statement(WriteRows node) {}

  private final transient Statement statement;
  private final transient Map<String, SQLMetric> metrics = new LinkedHashMap<>();

  public WriteRowsExec(Statement statement) {
    this.statement = statement;
    for (WriteMetric metricKind : WriteMetric.values()) {
      metrics.put(
          metricKind.getLabel(),
          metricKind == WriteMetric.COMMIT_TIME
              ? SQLMetrics.createTimingMetric(
                  sparkContext(), metricKind.getLabel(), /* initValue= */ -1)
              : SQLMetrics.createMetric(sparkContext(), metricKind.getLabel()));
    }
  }

  @Override
  public List<Object> args() {
    return List.of(statement);
  }

  @Override
  public Seq<Attribute> output() {
    return statement.node().output();
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.orderedMap(metrics);
  }

  @Override
  protected List<InternalRow> run() {
    WriteRows node = statement.node();
    Write write = node.write();
    Optional<ReplayToken> token =
        write.token().or(() -> ReplayToken.takeFrom(session().sessionState().conf()));
    if (write.kind() != Write.Kind.INSERT && write.kind() != Write.Kind.OVERWRITE) {
      OtherExtensions.checkPlan(session(), () -> StandardStatements.buildTargetRead(node));
    }
    WriteSummary outcome =
        QueryEvents.runStatement(
            session(),
            node.query(),
            () -> StandardStatements.buildWrite(node),
            () ->
                SessionCopy.withSettings(
                    session(),
                    node.target().settings(),
                    spark -> new WriteRunner(spark, node, token).run()));
    publish(outcome);
    long affected = outcome.getMatchedCount() + outcome.inserted();
    if (write.kind() == Write.Kind.MERGE) {
      Object[] counts = {affected, outcome.updated(), outcome.deleted(), outcome.inserted()};
      // Delta's MERGE returns no row for a batch that it has applied before.
      return outcome.equals(WriteSummary.EMPTY)
          ? List.of()
          : List.of(new GenericInternalRow(counts));
    }
    Object[] counts = {affected, outcome.getMatchedCount(), outcome.inserted()};
    return output().isEmpty()
        ? List.of()
        : List.of(new GenericInternalRow(Arrays.copyOf(counts, output().size())));
  }

  private Optional<String> getUnsupportedReason() {
    return statement
        .node()
        .target()
        .getUnsupportedReason(session(), statement.node().write().kind());
  }

  /** The SQL tab leaves out a metric that is given no value. */
  private void publish(WriteSummary outcome) {
    Map<WriteMetric, Long> values = new EnumMap<>(WriteMetric.class);
    values.putAll(outcome.details());
    values.putAll(
        Map.of(
            WriteMetric.ROWS_MATCHED,
            outcome.getMatchedCount(),
            WriteMetric.ROWS_UPDATED,
            outcome.updated(),
            WriteMetric.ROWS_DELETED,
            outcome.deleted(),
            WriteMetric.ROWS_INSERTED,
            outcome.inserted()));
    List<SQLMetric> known = new ArrayList<>();
    values.forEach((metricKind, value) -> {
      SQLMetric metric = requireNonNull(metrics.get(metricKind.getLabel()));
      metric.set(value.longValue());
      known.add(metric);
    });
    Metrics.publish(this, known);
  }

  @Override
  public String nodeName() {
    return getUnsupportedReason().isPresent() ? "DeltaMerge" : "BucketWrite";
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    WriteTarget target = statement.node().target();
    String how =
        getUnsupportedReason()
            .map(reason -> "as Delta's MERGE because " + reason)
            .orElse("on the bucket writer");
    return Scala.iterator(List.<Object>of(statement.node().write() + " " + target, how).iterator());
  }

  @Override
  protected List<LogicalPlan> queries() {
    return List.of(statement.node().query());
  }
}
