package io.dovetail.analysis;

import io.dovetail.compat.Scala;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DeletionVectorDefault;
import io.dovetail.table.TableOptions;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SetTableProperties;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;

/**
 * Checks and completes the options in ALTER TABLE ... SET TBLPROPERTIES. Setting one on a plain
 * Delta table adopts it; its key is checked when the change commits.
 */
public final class AlterColumnTables extends Rule<LogicalPlan> {
  private final SparkSession spark;

  public AlterColumnTables(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof SetTableProperties set
        && set.properties().keysIterator().exists(TableOptions::isOption)
        && set.table() instanceof ResolvedTable resolved
        && resolved.table() instanceof DeltaTableV2 delta)) {
      return plan;
    }
    return CurrentOrigin.withOrigin(
        set.origin(),
        () -> complete(set, resolved.identifier().name(), delta.initialSnapshot().metadata()));
  }

  private LogicalPlan complete(SetTableProperties set, String name, Metadata metadata) {
    Map<String, String> properties = new TreeMap<>();
    TableOptions given = TableOptions.splitFrom(Scala.map(set.properties()), properties);
    TableOptions stored = TableOptions.storedIn(metadata);
    stored.checkWritable(name);
    Optional<ColumnTable> partner = new Colocation(spark).partner(given);
    properties.putAll(
        given
            .over(stored)
            .toProperties(
                name, metadata.schema(), partner, spark.sparkContext().defaultParallelism()));
    if (stored.isEmpty()) {
      DeletionVectorDefault.addTo(properties, Scala.map(metadata.configuration()));
    }
    return new SetTableProperties(set.table(), Scala.map(properties));
  }
}
