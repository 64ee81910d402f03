package io.dovetail.execution.write;

import io.dovetail.compat.Expressions;
import io.dovetail.log.TableState;
import io.dovetail.plan.ColumnScan;
import io.dovetail.plan.Write;
import io.dovetail.storage.Address;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.Settings;
import io.dovetail.write.ChangeRows.OnKey;
import io.dovetail.write.RowOperation;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.DataTypes;

/** Plans PUT and INSERT for the bucket writer. */
final class UpsertPlanner {
  private UpsertPlanner() {}

  /**
   * Whether each source row's task can find its key by itself, in the sorted files of its bucket.
   */
  static boolean canProbe(SparkSession spark, TableState state) {
    return state.table().keyFixesBucket()
        && state.files().isLaidOut()
        && Settings.of(spark).keyLookup();
  }

  /** How a write that must not repeat a key finds out. */
  static OnKey chooseKeyCheck(SparkSession spark, TableState state) {
    return canProbe(spark, state) ? OnKey.REFUSE : OnKey.REFUSE_AT_COMMIT;
  }

  static BucketJob plan(SparkSession spark, TableState state, Write write, LogicalPlan query) {
    ColumnTable table = state.table();
    List<Expression> checks =
        new TableConstraints(spark, table, state.metadata())
            .buildChecks(table.allColumns(), table.allColumns());
    KeyRules rules = new KeyRules(table, write);
    Optional<Integer> deleteFlag = write.field(Write.Extra.DELETES);
    boolean probes = canProbe(spark, state);
    if (probes && write.kind() == Write.Kind.PUT) {
      return BucketJob.ofRows(
          table,
          rules.keepFirstRows(
              BucketJob.clusterByBucket(table, query, rules.getPrecedenceOrder(query))),
          deleteFlag,
          OnKey.REPLACE,
          checks);
    }
    if (!table.hasKey() || (!probes && state.files().fileGroups().isEmpty())) {
      return BucketJob.ofRows(
          table,
          BucketJob.clusterByBucket(
              table, table.hasKey() ? rules.deduplicateRows(query) : query, List.of()),
          deleteFlag,
          OnKey.IGNORE,
          checks);
    }
    if (write.kind() != Write.Kind.PUT) {
      return BucketJob.ofRows(
          table,
          BucketJob.clusterByBucket(table, query, List.of()),
          deleteFlag,
          chooseKeyCheck(spark, state),
          checks);
    }
    Attribute address = Address.newColumn();
    ColumnScan scan = ColumnScan.of(state, Optional.of(address));
    KeyRules.Matched matched =
        rules.joinStoredRows(
            rules.deduplicateRows(query), new KeyRules.StoredRows(scan, scan.columns()));
    Expression written =
        new If(
            new And(matched.isFirst(), new Not(rules.getDeleteCondition(query))),
            new If(
                new IsNull(address),
                RowOperation.INSERT.toLiteral(),
                RowOperation.UPDATE.toLiteral()),
            Expressions.nullOf(DataTypes.IntegerType));
    return ChangePairs.replacing(table, matched.plan(), address, written)
        .planJob(OnKey.IGNORE, checks);
  }
}
