package io.dovetail.analysis;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.StatementNode;
import io.dovetail.parquet.PhysicalSchema;
import io.dovetail.plan.Markers;
import io.dovetail.plan.Write;
import io.dovetail.plan.WriteRows;
import io.dovetail.table.TableCapabilities;
import io.dovetail.table.TableOperation;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.commands.MergeIntoCommand;
import org.apache.spark.sql.types.StructType;

/**
 * Takes over a MERGE into a column table once Delta has resolved it, so that its names, casts and
 * errors stay Delta's. {@code DeltaTable.merge} passes the analyzer by, so this runs afterwards,
 * when Spark normalizes the plan.
 */
public final class RecognizeMerges extends Rule<LogicalPlan> {
  private final SparkSession spark;
  private final Tables tables;

  public RecognizeMerges(SparkSession spark) {
    this.spark = spark;
    this.tables = new Tables(spark);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof MergeIntoCommand command)
        || plan.getTagValue(Markers.STANDARD).isDefined()) {
      return plan;
    }
    Snapshot known = command.targetFileIndex().deltaLog().unsafeVolatileSnapshot();
    if (!TableCapabilities.supportsOperation(spark, known, TableOperation.MERGE)
        || !keepsColumns(command, known.metadata().schema())
        || command.expressions().exists(RecognizeMerges::needsDeltasScan)) {
      return plan;
    }
    return tables
        .target(command.target())
        .filter(target -> target.getUnsupportedReason(spark, Write.Kind.MERGE).isEmpty())
        .<LogicalPlan>map(target ->
            new WriteRows(
                target,
                Write.of(new MergeClauses(target.table(), command).translate()),
                command.output(),
                command.source(),
                StatementNode.Phase.ANALYSED))
        .orElse(plan);
  }

  /** False if the statement evolves the schema, or reads the target's {@code _metadata}. */
  private static boolean keepsColumns(MergeIntoCommand command, StructType columns) {
    StructType stored = PhysicalSchema.toStoredColumns(columns);
    AttributeSet readable =
        AttributeSet.fromAttributeSets(
            seq(command.target().outputSet(), command.source().outputSet()));
    return PhysicalSchema.toStoredColumns(command.target().schema()).equals(stored)
        && command
            .migratedSchema()
            .forall(after -> PhysicalSchema.toStoredColumns(after).equals(stored))
        && command.references().subsetOf(readable);
  }

  private static boolean needsDeltasScan(Expression expression) {
    return Expressions.readsFileDetails(expression)
        || SubqueryExpression.hasCorrelatedSubquery(expression);
  }
}
