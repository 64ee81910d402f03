package io.dovetail.execution.fallback;

import io.dovetail.analysis.DeltaTableDefinitions;
import io.dovetail.analysis.ResolveWrites;
import io.dovetail.execution.write.KeyCheck;
import io.dovetail.log.CommitInterceptor;
import io.dovetail.log.ConditionalLogStore;
import io.dovetail.log.PendingSnapshot;
import io.dovetail.log.TableRef;
import io.dovetail.log.Transaction;
import io.dovetail.log.WriterQueue;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.TableErrors;
import io.dovetail.table.TableOptions;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Holds Delta's own commands to the rules of a column table, whichever interface they came through:
 * the key stays unique, and its columns stay as they are. It checks each commit before it is made.
 */
public final class GuardDeltaWrites extends CommitInterceptor {
  private static final GuardDeltaWrites INSTANCE = new GuardDeltaWrites();

  private GuardDeltaWrites() {}

  /** Every command is analysed on the thread that runs it, so the analyzer calls this. */
  public static void installOnCurrentThread() {
    INSTANCE.installOnThread();
  }

  @Override
  protected boolean shouldIntercept(OptimisticTransaction transaction) {
    if (!ResolveWrites.isInstalledIn(transaction.spark())) {
      return false;
    }
    // RESTORE and CLONE commit without passing through intercept.
    if (ColumnTable.isColumnTable(transaction.snapshot().metadata())) {
      ConditionalLogStore.checkAtomicCommit(transaction.deltaLog());
    }
    return !WriterQueue.isLockHeld(transaction.deltaLog());
  }

  @Override
  protected boolean isWrittenByDovetail(Metadata table) {
    return ColumnTable.isColumnTable(table);
  }

  @Override
  protected Commit intercept(OptimisticTransaction transaction, Commit commit) {
    Metadata after = transaction.metadata();
    Metadata before = transaction.snapshot().metadata();
    if (!ColumnTable.isColumnTable(after)) {
      return commit;
    }
    ConditionalLogStore.checkAtomicCommit(transaction.deltaLog());
    TableRef ref = TableRef.of(transaction.deltaLog(), transaction.catalogTable());
    TableOptions.storedIn(after).checkWritable(ref.name());
    boolean replaces = commit.operation() instanceof DeltaOperations.ReplaceTable;
    if (!replaces && ColumnTable.isColumnTable(before) && !after.schema().equals(before.schema())) {
      checkColumnsKept(ColumnTable.of(ref.name(), before), after.schema());
    }
    ColumnTable table = ColumnTable.of(ref.name(), after);
    if (table.hasKey()) {
      checkKeys(transaction, table, commit.actions());
    }
    return commit;
  }

  @Override
  protected Metadata completeNewTable(OptimisticTransaction transaction, Metadata table) {
    return ColumnTable.isColumnTable(table) && !TableOptions.storedIn(table).hasNewerFormat()
        ? DeltaTableDefinitions.completeMetadata(
            (SparkSession) transaction.spark(),
            TableRef.of(transaction.deltaLog(), transaction.catalogTable()).name(),
            table)
        : table;
  }

  /** Checks the keys of a statement of ours that runs as Delta's MERGE. */
  static <T> T runWithKeyCheck(ColumnTable table, Supplier<T> merge) {
    return new CommitInterceptor() {
      @Override
      protected boolean shouldIntercept(OptimisticTransaction transaction) {
        return true;
      }

      @Override
      protected Commit intercept(OptimisticTransaction transaction, Commit commit) {
        checkKeys(transaction, table, commit.actions());
        return commit;
      }
    }.runIntercepted(merge);
  }

  private static Optional<String> getKeyColumns(Metadata metadata) {
    return TableOptions.storedIn(metadata).get(TableOptions.KEY_COLUMNS);
  }

  private static void checkColumnsKept(ColumnTable table, StructType after) {
    for (StructField column : table.select(table.indexColumns()).fields()) {
      boolean kept =
          Arrays.stream(after.fields())
              .anyMatch(field ->
                  field.name().equals(column.name())
                      && field.dataType().equals(column.dataType())
                      && CharVarcharUtils.getRawType(field.metadata())
                          .equals(CharVarcharUtils.getRawType(column.metadata())));
      if (!kept) {
        throw TableErrors.layoutColumnChanged(table.name(), column.name());
      }
    }
  }

  /** Looks for a NULL or repeated key among the rows that are new, or new to the key. */
  private static void checkKeys(
      OptimisticTransaction transaction, ColumnTable table, List<Action> actions) {
    boolean newKey =
        !getKeyColumns(transaction.metadata())
            .equals(getKeyColumns(transaction.snapshot().metadata()));
    if (!newKey && !KeyCheck.addsRows(actions)) {
      return;
    }
    List<AddFile> before = List.of();
    if (transaction.readVersion() >= 0) {
      Transaction.recordWholeRead(transaction);
      before = Transaction.liveFiles(transaction);
    }
    KeyCheck check = new KeyCheck(new PendingSnapshot(transaction), table);
    if (newKey) {
      check.checkAllRows(before, actions);
    } else {
      check.checkCommit(before, actions);
    }
  }
}
