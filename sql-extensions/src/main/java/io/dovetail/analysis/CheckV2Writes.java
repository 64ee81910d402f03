package io.dovetail.analysis;

import io.dovetail.table.TableOptions;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SetTableProperties;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Refuses to change a column table through Delta's DataSource V2 connector. That connector commits
 * through Delta Kernel, which has no hook in which the key could be checked.
 */
public final class CheckV2Writes {
  private static final String V2_MODE = "spark.databricks.delta.v2.enableMode";

  /** The connector's table class is internal, and its name differs between Delta versions. */
  private static final Pattern V2_TABLE_CLASS = Pattern.compile(".*\\.delta\\.(.*\\.)?v2\\..*");

  private CheckV2Writes() {}

  /** Checks an analyzed plan. */
  public static void checkPlan(LogicalPlan plan) {
    boolean isStrict = SQLConf.get().getConfString(V2_MODE, "AUTO").equalsIgnoreCase("STRICT");
    if (findTarget(plan).filter(CheckV2Writes::isV2ColumnTable).isPresent()
        || (isStrict && setsOptions(plan))) {
      throw WriteErrors.v2Connector(V2_MODE);
    }
  }

  private static Optional<Table> findTarget(LogicalPlan plan) {
    if (plan instanceof WriteToStream stream) {
      return Optional.of(stream.sink());
    }
    if (plan instanceof AlterTableCommand alter
        && alter.table() instanceof ResolvedTable resolved) {
      return Optional.of(resolved.table());
    }
    return plan instanceof V2WriteCommand write
            && write.table() instanceof DataSourceV2Relation relation
        ? Optional.of(
            relation.table() instanceof RowLevelOperationTable rowLevel
                ? rowLevel.table()
                : relation.table())
        : Optional.empty();
  }

  private static boolean isV2ColumnTable(Table table) {
    return V2_TABLE_CLASS.matcher(table.getClass().getName()).matches()
        && table.properties().keySet().stream().anyMatch(TableOptions::isOption);
  }

  private static boolean setsOptions(LogicalPlan plan) {
    if (plan instanceof SetTableProperties alter) {
      return alter.properties().keysIterator().exists(TableOptions::isOption);
    }
    return plan.productIterator()
        .exists(field ->
            field instanceof TableSpecBase table
                && table.properties().keysIterator().exists(TableOptions::isOption));
  }
}
