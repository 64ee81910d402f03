package io.dovetail.log;

import io.dovetail.compat.Scala;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import scala.Option;

/**
 * A Delta table that a statement names.
 *
 * @param name for messages
 */
public record TableRef(String name, DeltaLog log, Option<CatalogTable> catalogTable) {

  public static TableRef of(DeltaLog log, Option<CatalogTable> catalogTable) {
    String name =
        Scala.optional(catalogTable)
            .map(table -> table.identifier().table())
            .orElseGet(() -> log.dataPath().toString());
    return new TableRef(name, log, catalogTable);
  }

  /** The newest version. */
  public Snapshot refresh() {
    return log.update(/* stalenessAcceptable= */ false, Scala.none(), catalogTable);
  }

  @Override
  public String toString() {
    return name;
  }
}
