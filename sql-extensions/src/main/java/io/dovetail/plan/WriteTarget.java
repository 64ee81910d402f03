package io.dovetail.plan;

import io.dovetail.log.TableRef;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DataErrors;
import io.dovetail.table.TableCapabilities;
import io.dovetail.table.TableOptions;
import io.dovetail.table.WriteOptions;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.actions.Protocol;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * The Delta table that a statement writes, as it was when the statement was analysed.
 *
 * @param settings the session settings that stand for the options of the write
 */
public record WriteTarget(
    TableRef ref,
    DataSourceV2Relation relation,
    Protocol protocol,
    Metadata metadata,
    ColumnTable table,
    Map<String, String> settings) {

  public static WriteTarget of(DataSourceV2Relation relation, DeltaTableV2 delta) {
    TableRef ref = TableRef.of(delta.deltaLog(), delta.catalogTable());
    Metadata metadata = delta.initialSnapshot().metadata();
    TableOptions.storedIn(metadata).checkWritable(ref.name());
    return new WriteTarget(
        ref,
        relation,
        delta.initialSnapshot().protocol(),
        metadata,
        ColumnTable.of(ref.name(), metadata),
        Map.of());
  }

  public WriteTarget withOptions(Map<String, String> options) {
    return new WriteTarget(
        ref, relation, protocol, metadata, table, WriteOptions.toSettings(options));
  }

  public boolean isColumnTable() {
    return ColumnTable.isColumnTable(metadata);
  }

  /** Why the bucket writer cannot be used, if it cannot. */
  public Optional<String> getUnsupportedReason(SparkSession spark, Write.Kind kind) {
    return TableCapabilities.getUnsupportedReason(spark, protocol, metadata, kind.getOperation());
  }

  @Override
  public String toString() {
    return ref.name();
  }

  /** The statement was fitted to the table's definition, and cannot run on another. */
  public void checkUnchanged(Snapshot now) {
    if (!now.metadata().id().equals(metadata.id())
        || !ColumnTable.of(ref.name(), now.metadata()).hasSameRulesAs(table)) {
      throw DataErrors.definitionChanged(ref.name());
    }
    TableOptions.storedIn(now.metadata()).checkWritable(ref.name());
  }
}
