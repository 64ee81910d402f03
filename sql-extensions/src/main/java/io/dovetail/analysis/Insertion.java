package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.log.ReplayToken;
import io.dovetail.plan.PendingWrite;
import io.dovetail.plan.WriteRows;
import io.dovetail.plan.WriteTarget;
import io.dovetail.shim.PlanShims;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.ResolveColumnDefaultInCommandInputQuery;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.classic.SparkSession;

/** The analysis of a PUT or INSERT once its table is known. */
final class Insertion implements PendingWrite.Continuation {
  private final SparkSession spark;
  private final WriteTarget target;
  private final InsertSource source;
  private final Optional<ReplayToken> token;

  /** Spark's statement, if Delta may change the table's schema for it. */
  private final Optional<LogicalPlan> evolving;

  Insertion(
      SparkSession spark,
      WriteTarget target,
      InsertSource source,
      Optional<ReplayToken> token,
      Optional<LogicalPlan> evolving) {
    this.evolving = evolving;
    this.spark = spark;
    this.target = target;
    this.source = source;
    this.token = token;
  }

  /** Has Spark resolve the word DEFAULT, as it does in an INSERT. */
  @Override
  public LogicalPlan prepare(LogicalPlan query) {
    LogicalPlan insert =
        PlanShims.createInsert(
            new LocalRelation(
                Scala.<Attribute>seq(
                    list(DataTypeUtils.toAttributes(target.table().schema().asNullable()))),
                seq(),
                /* isStreaming= */ false,
                /* stream= */ Scala.none()),
            source.listed(),
            query,
            PlanShims.InsertMode.APPEND_BY_POSITION);
    return new ResolveColumnDefaultInCommandInputQuery(spark.sessionState().catalogManager())
        .apply(insert)
        .children()
        .head();
  }

  @Override
  public LogicalPlan finish(LogicalPlan resolved) {
    if (evolving.isPresent() && source.mayEvolveSchema(Plans.output(resolved))) {
      return evolving.get().withNewChildren(seq(resolved));
    }
    InsertSource.Shaped shaped = source.shape(resolved, token);
    return WriteRows.of(target, shaped.write(), shaped.rows());
  }
}
