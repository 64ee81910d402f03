package io.dovetail.compat;

import static io.dovetail.compat.Scala.seq;

import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.plans.logical.AnalysisOnlyCommand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.Seq;

/**
 * A command with one query, which Spark analyses but does not optimize: the command plans it
 * itself, each time that it tries to run.
 */
@SuppressWarnings("unchecked")
public abstract class StatementNode extends CommandNode implements AnalysisOnlyCommand {
  /** Whether Spark still sees the query as a child. */
  public enum Phase {
    ANALYSING,
    ANALYSED
  }

  private final LogicalPlan query;
  private final Phase phase;

  protected StatementNode(LogicalPlan query, Phase phase) {
    this.query = query;
    this.phase = phase;
  }

  public final LogicalPlan query() {
    return query;
  }

  protected final Phase phase() {
    return phase;
  }

  @Override
  public final boolean isAnalyzed() {
    return phase == Phase.ANALYSED;
  }

  @Override
  public final Seq<LogicalPlan> childrenToAnalyze() {
    return seq(query);
  }

  @Override
  public final Seq<LogicalPlan> children() {
    return isAnalyzed() ? seq() : seq(query);
  }

  @Override
  @SuppressWarnings({
    "rawtypes",
    "unchecked"
  }) // Java has no type that fits both of Spark's declarations.
  public final Seq innerChildren() {
    return isAnalyzed() ? seq(query) : seq();
  }

  @Override
  public final LogicalPlan markAsAnalyzed(AnalysisContext context) {
    return makeCopy(args().stream().map(arg -> arg == phase ? Phase.ANALYSED : arg).toArray());
  }
}
