package io.dovetail.analysis;

import io.dovetail.compat.Scala;
import io.dovetail.log.DeltaActions;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DeletionVectorDefault;
import io.dovetail.table.TableOptions;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.actions.Metadata;

/** Gives a table that is created {@code USING delta} with our properties what adoption gives. */
public final class DeltaTableDefinitions {
  private DeltaTableDefinitions() {}

  public static Metadata completeMetadata(SparkSession spark, String name, Metadata metadata) {
    Map<String, String> properties = new TreeMap<>();
    TableOptions options = TableOptions.splitFrom(Scala.map(metadata.configuration()), properties);
    // Complete options, as CREATE TABLE LIKE copies them, were checked when they were first set.
    Optional<ColumnTable> partner =
        options.get(TableOptions.FORMAT_VERSION).isPresent()
            ? Optional.empty()
            : new Colocation(spark).partner(options);
    properties.putAll(
        options.toProperties(
            name, metadata.schema(), partner, spark.sparkContext().defaultParallelism()));
    DeletionVectorDefault.addToNewTable(properties, spark.sessionState().conf());
    return DeltaActions.withProperties(metadata, properties);
  }
}
