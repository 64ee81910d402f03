package io.dovetail.execution.write;

import static io.dovetail.compat.Scala.seq;

import com.google.common.base.Preconditions;
import io.dovetail.compat.Scala;
import io.dovetail.execution.join.ReadBucketsExec;
import io.dovetail.execution.scan.ScanStrategy;
import io.dovetail.log.Cancellation;
import io.dovetail.log.TableRef;
import io.dovetail.log.TableState;
import io.dovetail.log.Transaction;
import io.dovetail.log.WriterQueue;
import io.dovetail.plan.ColumnScan;
import io.dovetail.runtime.PerTask;
import io.dovetail.runtime.Rdds;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.FileCache;
import io.dovetail.storage.TableFiles;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.Settings;
import io.dovetail.table.TableCapabilities;
import io.dovetail.table.TableOperation;
import io.dovetail.write.CompactionPolicy;
import io.dovetail.write.CopyBatches;
import io.dovetail.write.FileOptions;
import io.dovetail.write.WriteContext;
import io.dovetail.write.WriteResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes files again, into the table's layout, in a commit that changes no row. */
public record Compactor(SparkSession spark, TableRef ref) {
  private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);

  /**
   * About what reading one column of one file holds in memory: a window, a page and a dictionary.
   */
  private static final long BYTES_PER_OPEN_COLUMN = 2L << 20;

  private static final long MAX_OPEN_BYTES = 128L << 20;

  /** Who asked. */
  public enum Trigger {
    AUTOMATIC,
    OPTIMIZE,
    OPTIMIZE_FULL
  }

  /**
   * Runs the compaction that is due after a write. It never fails: the write has been committed.
   */
  public void compactIfNeeded(TableState written) {
    try {
      // Usually nothing is due, which the snapshot of the last commit shows without any I/O.
      if (Settings.of(spark).autoCompaction()
          && !selectFiles(written.latestKnown(), Trigger.AUTOMATIC).isEmpty()) {
        compact(Trigger.AUTOMATIC);
      }
    } catch (Exception e) {
      if (Cancellation.isInterrupt(e)) {
        Thread.currentThread().interrupt();
      }
      LOG.warn("Could not compact {}. The next write tries again.", ref, e);
    }
  }

  /** Returns the actions that were committed. */
  public List<Action> compact(Trigger trigger) {
    return WriterQueue.transact(
        spark, ref, "Compaction of", transaction -> runAttempt(transaction, trigger));
  }

  private List<DataFile> selectFiles(TableState state, Trigger trigger) {
    if (!TableCapabilities.supportsOperation(spark, state.snapshot(), TableOperation.WRITE)) {
      return List.of();
    }
    CompactionPolicy policy = new CompactionPolicy(state.files(), FileOptions.of(spark, state));
    return switch (trigger) {
      case AUTOMATIC -> policy.selectFilesToCompact();
      case OPTIMIZE -> policy.selectFilesToOptimize();
      case OPTIMIZE_FULL -> state.files().all().toList();
    };
  }

  private List<Action> runAttempt(Transaction transaction, Trigger trigger) {
    TableState state = transaction.state();
    List<DataFile> chosen = selectFiles(state, trigger);
    if (chosen.isEmpty()) {
      return List.of();
    }
    WriteResult changes = rewriteFiles(state.only(chosen));
    long live = chosen.stream().mapToLong(DataFile::liveRows).sum();
    Preconditions.checkState(
        live == changes.getCount(WriteResult.Count.INSERTED)
            || chosen.stream().anyMatch(file -> file.rows() == DataFile.UNKNOWN_ROWS),
        "Compaction would change the number of rows");
    chosen.forEach(changes::removeFile);
    History history = History.ofCompaction(changes, trigger);
    List<Action> actions = changes.toCompactionActions(state);
    transaction.commit(actions, history.operation(), history.metrics());
    // The driver has its own cache, from the rows that it wrote itself.
    FileCache.invalidateEntries(chosen);
    return actions;
  }

  private WriteResult rewriteFiles(TableState inputState) {
    ColumnTable table = inputState.table();
    ColumnScan scan = ColumnScan.of(inputState, Optional.empty());
    TableState emptyState = inputState.only(List.of());
    if (canMerge(inputState.files())) {
      SparkPlan merged =
          new ReadBucketsExec(
              seq(ColumnTable.<Attribute>pick(scan.columns(), table.sortColumns())),
              /* ranges= */ Scala.none(),
              ScanStrategy.plan(ScanStrategy.Read.of(scan).orElseThrow()));
      return new CopyBatches(inputState.files())
          .run(
              WriteContext.of(spark, emptyState),
              invalidateCacheOnCompletion(inputState.files(), merged.executeColumnar()));
    }
    long bytes = inputState.files().all().mapToLong(DataFile::bytes).sum();
    int tasks = (int) (1 + bytes / Settings.of(spark).targetFileBytes());
    LogicalPlan arranged =
        table.isBucketed()
            ? BucketJob.clusterByBucket(table, scan, List.of())
            : new Repartition(tasks, /* shuffle= */ false, scan);
    return BucketJob.ofStoredRows(table, arranged).run(spark, emptyState);
  }

  /**
   * Sorted files need no shuffle and no sort, if a task can hold all of a bucket's open at once.
   */
  private static boolean canMerge(TableFiles files) {
    long columns = files.table().schema().size();
    return files.isLaidOut()
        && files.all().allMatch(file -> file.maxRowBytes() != DataFile.UNKNOWN_SIZE)
        && ReadBucketsExec.canMerge(files)
        && files.fileGroups().values().stream()
            .allMatch(bucket ->
                bucket.size() == 1
                    || bucket.stream()
                            .mapToLong(
                                file -> Math.min(file.bytes(), columns * BYTES_PER_OPEN_COLUMN))
                            .sum()
                        <= MAX_OPEN_BYTES);
  }

  /** Has each task drop its buckets' files from its executor's cache when it ends. */
  private static RDD<ColumnarBatch> invalidateCacheOnCompletion(
      TableFiles files, RDD<ColumnarBatch> buckets) {
    PerTask<List<DataFile>> read = new PerTask<>(Compactor::registerInvalidation);
    return Rdds.mapPartitions(
        buckets,
        ColumnarBatch.class,
        (bucket, batches) -> {
          read.get().addAll(files.getFiles(bucket));
          return batches;
        });
  }

  private static List<DataFile> registerInvalidation() {
    List<DataFile> files = new ArrayList<>();
    TaskContext.get()
        .addTaskCompletionListener(
            (TaskCompletionListener) ended -> FileCache.invalidateEntries(files));
    return files;
  }
}
