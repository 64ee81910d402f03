package io.dovetail.execution.fallback;

import io.dovetail.compat.Scala;
import io.dovetail.table.SettingRegistry;
import io.dovetail.table.TableCapabilities;
import io.dovetail.table.TableOperation;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.SnapshotDescriptor;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.commands.MergeIntoCommand;
import org.apache.spark.sql.delta.stats.PreparedDeltaFileIndex;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.ExecutedCommandExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.V1FallbackWriters;

/** Marks the operators of Delta's that run on a column table because of a setting or an option. */
public final class ExplainDeltaFallback extends ColumnarRule {
  private final SparkSession spark;

  public ExplainDeltaFallback(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return markOperators(plan);
      }
    };
  }

  private SparkPlan markOperators(SparkPlan node) {
    return node instanceof DeltaFallbackExec
        ? node
        : findReason(node)
            .<SparkPlan>map(reason -> new DeltaFallbackExec(node, "because " + reason))
            .orElseGet(() -> node.mapChildren(this::markOperators));
  }

  private Optional<String> findReason(SparkPlan node) {
    if (node instanceof FileSourceScanExec scan
        && scan.relation().location() instanceof PreparedDeltaFileIndex index) {
      return findReason(index, TableOperation.READ, Map.of());
    }
    if (node instanceof ExecutedCommandExec command
        && command.cmd() instanceof MergeIntoCommand merge) {
      return findReason(
          merge.targetFileIndex().deltaLog().unsafeVolatileSnapshot(),
          TableOperation.MERGE,
          Map.of());
    }
    if (node instanceof V1FallbackWriters
        && Scala.optional(node.logicalLink()).orElse(null) instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof DeltaTableV2 table) {
      Map<String, String> options = new HashMap<>(relation.options().asCaseSensitiveMap());
      if (write instanceof AppendData append) {
        options.putAll(Scala.map(append.writeOptions()));
      } else if (write instanceof OverwriteByExpression overwrite) {
        options.putAll(Scala.map(overwrite.writeOptions()));
      }
      return findReason(table.initialSnapshot(), TableOperation.WRITE, options);
    }
    return Optional.empty();
  }

  private Optional<String> findReason(
      SnapshotDescriptor table, TableOperation operation, Map<String, String> options) {
    return TableCapabilities.supportsFeatures(table)
        ? SettingRegistry.OPTIONS
            .getUnsupportedReason(options, operation)
            .or(() -> TableCapabilities.getUnsupportedReason(spark, table, operation))
        : Optional.empty();
  }
}
