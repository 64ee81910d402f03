package io.dovetail.analysis;

import io.dovetail.table.ColumnTable;
import io.dovetail.table.TableErrors;
import io.dovetail.table.TableOptions;
import java.util.Optional;
import org.apache.spark.sql.classic.SparkSession;

/** Finds the table that {@code colocate_with} names. */
final class Colocation {
  private final SparkSession spark;

  Colocation(SparkSession spark) {
    this.spark = spark;
  }

  Optional<ColumnTable> partner(TableOptions options) {
    return options.get(TableOptions.COLOCATE_WITH).map(this::partner);
  }

  private ColumnTable partner(String name) {

    return new Tables(spark)
        .columnTable(name)
        .orElseThrow(() ->
            TableErrors.notColocated(
                name, "there is no column table of that name. Create it first"))
        .table();
  }
}
