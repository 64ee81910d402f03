package io.dovetail.execution.write;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.log.TableState;
import io.dovetail.parquet.FileReader;
import io.dovetail.parquet.FileRows;
import io.dovetail.plan.ClusterAndSort;
import io.dovetail.plan.ColumnScan;
import io.dovetail.plan.DeduplicateSorted;
import io.dovetail.plan.TargetRows;
import io.dovetail.plan.Write;
import io.dovetail.storage.Address;
import io.dovetail.storage.TableFiles;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DataErrors;
import io.dovetail.write.ChangeRowLayout;
import io.dovetail.write.ChangeRows;
import io.dovetail.write.ChangeRows.OnKey;
import io.dovetail.write.RowOperation;
import io.dovetail.write.UpdateRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Plans UPDATE and DELETE for the bucket writer. Their queries give the addresses of stored rows.
 */
final class UpdateDeletePlanner {
  private final SparkSession spark;
  private final TableState state;
  private final ColumnTable table;
  private final Write write;
  private final Project query;
  private final Attribute address = Address.newColumn();

  UpdateDeletePlanner(SparkSession spark, TableState state, Write write, LogicalPlan query) {
    this.spark = spark;
    this.state = state;
    this.table = state.table();
    this.write = write;
    this.query = (Project) query;
  }

  BucketJob plan() {
    if (write.kind() == Write.Kind.DELETE) {

      return new BucketJob(
          clusterByAddress(planChanges(List.of())),
          new ChangeRows(ChangeRowLayout.ofAddresses(), OnKey.IGNORE, List.of()));
    }
    TableConstraints constraints = new TableConstraints(spark, table, state.metadata());
    if (write.assignsAny(table.sortColumns())) {
      return planMove(constraints.buildChecks(write.columns(), table.allColumns()));
    }
    List<Integer> fields = new ArrayList<>(write.columns());
    fields.addAll(constraints.getReferencedColumns(write.columns()));
    LogicalPlan changes = deduplicateChanges(clusterByAddress(planChanges(fields)));
    return new BucketJob(
        changes, new UpdateRows(fields, constraints.buildChecks(write.columns(), fields)));
  }

  /** A row with a new key or bucket is deleted in its file group and written in another. */
  private BucketJob planMove(List<Expression> checks) {
    LogicalPlan changes = planChanges(table.allColumns());
    if (TargetRows.mayRepeatIn(query)) {
      changes = deduplicateChanges(clusterByAddress(changes));
    }
    return ChangePairs.replacing(table, changes, address, RowOperation.UPDATE.toLiteral())
        .planJob(
            write.assignsAny(table.key())
                ? UpsertPlanner.chooseKeyCheck(spark, state)
                : OnKey.IGNORE,
            checks);
  }

  /** The value after the statement of each given column, and then the address. */
  private LogicalPlan planChanges(List<Integer> columns) {
    TargetRows mark = TargetRows.in(query);
    List<Attribute> carried = new ArrayList<>(List.of(address));
    List<NamedExpression> fields = new ArrayList<>();
    for (int column : columns) {
      int assigned = write.columns().indexOf(column);
      if (assigned < 0) {
        carried.add(mark.columns().get(column));
      }
      fields.add(assigned < 0 ? mark.columns().get(column) : query.projectList().apply(assigned));
    }
    fields.add(address);
    LogicalPlan relation = mark.collectLeaves().head();
    ColumnScan scan = new ColumnScan(state, relation.output(), Scala.some(address));
    LogicalPlan addressed =
        TargetRows.carry(mark.child(), relation::equals, scan, List.of(address));
    LogicalPlan rows = TargetRows.replace(query.child(), addressed, carried);
    // An outer join can give rows that have no target row.
    return Plans.project(fields, TargetRows.mayRepeatIn(query) ? requireAddress(rows) : rows);
  }

  /**
   * Drops the rows without an address, as part of the WHERE condition. A second filter above it
   * delays its pushdown, and Spark's nested column aliasing then breaks a correlated subquery.
   */
  private LogicalPlan requireAddress(LogicalPlan rows) {
    if (rows instanceof Project project) {
      return project.withNewChildren(Scala.seq(requireAddress(project.child())));
    }
    return rows instanceof Filter where
        ? new Filter(new And(new IsNotNull(address), where.condition()), where.child())
        : new Filter(new IsNotNull(address), rows);
  }

  private LogicalPlan clusterByAddress(LogicalPlan changes) {
    return ClusterAndSort.of(
        changes, List.of(Address.getFileGroup(address)), Expressions.ascending(List.of(address)));
  }

  private LogicalPlan deduplicateChanges(LogicalPlan arranged) {
    if (!TargetRows.mayRepeatIn(query)) {
      return arranged;
    }
    int last = arranged.output().size() - 1;
    TableFiles files = state.files();
    return new DeduplicateSorted(
        arranged,
        new DeduplicateSorted.Rule(
            List.of(last),
            List.of(),
            DeduplicateSorted.Rule.NO_ORDER,
            IntStream.range(0, last).boxed().toList(),
            row ->
                DataErrors.conflictingMatches(
                    files.table().name(), formatRow(files, row.getLong(last)))));
  }

  private static String formatRow(TableFiles files, long address) {
    ColumnTable table = files.table();
    StructType shown = table.select(table.hasKey() ? table.key() : table.allColumns());
    RoaringBitmap position = RoaringBitmap.bitmapOf(Address.getPosition(address));
    try (FileRows rows =
        new FileRows(
            new FileReader(files.storage(), shown).read(files.getFileAt(address), position))) {
      rows.next();
      return DataErrors.show(shown, rows.getRow());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
