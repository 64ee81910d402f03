package io.dovetail.execution.write;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.storage.Address;
import io.dovetail.table.ColumnTable;
import io.dovetail.write.ChangeRowLayout;
import io.dovetail.write.ChangeRows;
import io.dovetail.write.ChangeRows.OnKey;
import io.dovetail.write.RowOperation;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.ShiftRight;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/**
 * A plan in which each row may delete a stored row and may write a new one. Its first fields are
 * the new row.
 *
 * @param address the stored row's address, or NULL if there is none
 * @param oldOperation {@link RowOperation#DELETE_BY_ADDRESS}, or NULL if the stored row stays
 * @param newOperation the operation of the new row, or NULL if there is none
 * @param newRowId a negative BIGINT. Without buckets, its high bits tell which task writes the row.
 */
record ChangePairs(
    ColumnTable table,
    LogicalPlan pairs,
    Expression address,
    Expression oldOperation,
    Expression newOperation,
    Expression newRowId) {
  /** The low bits of {@code monotonically_increasing_id} count rows within a partition. */
  private static final int PARTITION_SHIFT = 33;

  /** Pairs of a bucketed table that each delete their stored row. */
  static ChangePairs replacing(
      ColumnTable table, LogicalPlan pairs, Expression address, Expression newOperation) {
    return new ChangePairs(
        table,
        pairs,
        address,
        RowOperation.DELETE_BY_ADDRESS.toLiteral(),
        newOperation,
        Expressions.literal(-1L));
  }

  int getOperationOrdinal() {
    return table.schema().size();
  }

  /** The field that holds the address of a stored row, or the negative id of a new one. */
  int getRowIdOrdinal() {
    return getOperationOrdinal() + 1;
  }

  ChangeRowLayout getLayout() {
    return ChangeRowLayout.ofFields(
        getOperationOrdinal(), getRowIdOrdinal(), /* fileGroupOrdinal= */ getRowIdOrdinal() + 1);
  }

  /** One change for each half of a pair, in the order that {@link ChangeRows} needs. */
  LogicalPlan planChanges() {
    List<Expression> newRow =
        new ArrayList<>(Plans.output(pairs).subList(0, table.schema().size()));
    // Its columns are NULL, so a deletion sorts before every row whose key is looked up.
    List<Expression> oldRow =
        new ArrayList<>(
            newRow.stream().map(column -> Expressions.nullOf(column.dataType())).toList());
    oldRow.addAll(List.of(oldOperation, address));
    newRow.addAll(
        List.of(
            newOperation,
            new If(new IsNull(newOperation), Expressions.nullOf(DataTypes.LongType), newRowId)));
    LogicalPlan changes = Plans.expand(List.of(oldRow, newRow), pairs);
    List<Attribute> fields = Plans.output(changes);
    Attribute rowId = fields.get(getRowIdOrdinal());
    Expression newFileGroup =
        table.isBucketed()
            ? table.bucketOf(ColumnTable.pick(fields, table.bucketColumns()))
            : Expressions.cast(
                new ShiftRight(rowId, Expressions.literal(PARTITION_SHIFT)), DataTypes.IntegerType);
    return BucketJob.clusterByFileGroup(
        table,
        new Filter(new IsNotNull(rowId), changes),
        new If(
            new GreaterThanOrEqual(rowId, Expressions.literal(0L)),
            Address.getFileGroup(rowId),
            newFileGroup),
        Expressions.ascending(List.of(rowId)));
  }

  BucketJob planJob(OnKey onKey, List<Expression> checks) {
    return new BucketJob(planChanges(), new ChangeRows(getLayout(), onKey, checks));
  }
}
