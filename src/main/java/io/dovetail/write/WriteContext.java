package io.dovetail.write;

import io.dovetail.log.TableState;
import io.dovetail.storage.Storage;
import io.dovetail.storage.TableFiles;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.Settings;
import java.io.Serializable;
import org.apache.spark.sql.classic.SparkSession;

/**
 * All that the tasks of one write need, beside their rows.
 *
 * @param rewriteShare the share of a file's rows from which an update rewrites columns
 */
public record WriteContext(
    String tableId, TableFiles files, FileOptions options, double rewriteShare)
    implements Serializable {

  public static WriteContext of(SparkSession spark, TableState state) {
    Settings settings = Settings.of(spark);
    return new WriteContext(
        state.metadata().id(),
        state.files(),
        FileOptions.of(spark, state),
        settings.columnRewriteShare());
  }

  ColumnTable table() {
    return files.table();
  }

  Storage storage() {
    return files.storage();
  }
}
