package io.dovetail.execution.write;

import static io.dovetail.compat.Scala.seq;

import com.google.common.base.Preconditions;
import io.dovetail.compat.Scala;
import io.dovetail.log.DeltaActions;
import io.dovetail.log.TableRef;
import io.dovetail.log.TableState;
import io.dovetail.log.Transaction;
import io.dovetail.log.WriterQueue;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.TableCapabilities;
import io.dovetail.table.TableErrors;
import io.dovetail.table.TableOperation;
import io.dovetail.write.WriteResult;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.Metadata;

/**
 * Moves the rows of a partitioned table into buckets, and gives up its partitions. To Delta that is
 * one overwrite, which keeps the table's id, columns, properties and history.
 */
public record Unpartitioner(SparkSession spark, TableRef ref) {
  /** Returns the actions that were committed. */
  public List<Action> run() {
    return WriterQueue.transact(spark, ref, "Layout of", this::runAttempt);
  }

  private List<Action> runAttempt(Transaction transaction) {
    TableState before = transaction.state();
    Snapshot snapshot = before.snapshot();
    Metadata flat = DeltaActions.withoutPartitions(before.metadata());
    TableCapabilities.getUnsupportedReason(spark, snapshot.protocol(), flat, TableOperation.WRITE)
        .ifPresent(reason -> {
          throw TableErrors.cannotLayOut(ref.name(), reason);
        });
    DeltaLog.assertRemovable(snapshot);
    List<AddFile> files = before.files().all().map(before::action).toList();
    LogicalPlan rows =
        ref.log()
            .createDataFrame(snapshot, seq(files), /* isStreaming= */ false, Scala.none())
            .queryExecution()
            .analyzed();
    Preconditions.checkState(
        Arrays.equals(rows.schema().fieldNames(), flat.schema().fieldNames()),
        "Delta's scan has changed the order of the columns");

    TableState after = TableState.empty(spark, ref, snapshot, flat);
    ColumnTable table = after.table();
    LogicalPlan arranged = BucketJob.clusterByBucket(table, rows, List.of());
    WriteResult changes = BucketJob.ofStoredRows(table, arranged).run(spark, after);
    before.files().all().forEach(changes::removeFile);
    List<Action> actions = changes.toDataChangeActions(before);
    OptimisticTransaction.getActive()
        .get()
        .updateMetadata(flat, /* ignoreDefaultProperties= */ true);
    History history = History.ofNewLayout(changes);
    transaction.commit(actions, history.operation(), history.metrics());
    return actions;
  }
}
