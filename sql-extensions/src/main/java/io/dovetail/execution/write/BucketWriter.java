package io.dovetail.execution.write;

import io.dovetail.execution.write.WriteSummary.WriteMetric;
import io.dovetail.log.ReplayToken;
import io.dovetail.log.TableState;
import io.dovetail.log.Transaction;
import io.dovetail.plan.TargetRows;
import io.dovetail.plan.Write;
import io.dovetail.write.WriteResult;
import io.dovetail.write.WriteResult.Count;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;

/** Runs one attempt of a write on a column table: one job, then one commit. */
public record BucketWriter(SparkSession spark, Write write, LogicalPlan query) {

  /** The files of a statement, and how to record it. */
  record Written(WriteResult changes, History history) {}

  public WriteSummary runAttempt(Transaction transaction, Optional<ReplayToken> token) {
    long start = System.nanoTime();
    if (token.isPresent() && !transaction.claim(token.get())) {
      return WriteSummary.EMPTY;
    }
    TableState state = transaction.state();
    Written result =
        write
            .merge()
            .map(merge -> new MergeExecutor(spark, state, merge, query).run())
            .orElseGet(() -> applyStatement(state));
    WriteResult changes = result.changes();
    long written = System.nanoTime();
    if (!changes.isEmpty() || token.isPresent()) {
      History history = result.history().withExecutionTime(toMillis(written - start));
      transaction.commit(
          changes.toDataChangeActions(state), history.operation(), history.metrics());
    }
    Map<WriteMetric, Long> details = new EnumMap<>(WriteMetric.class);
    details.put(WriteMetric.COMMIT_TIME, toMillis(System.nanoTime() - written));
    details.put(WriteMetric.FILES_WRITTEN, changes.getAddedFileCount());
    // Where a scan or a lookup join has found the rows, that operator shows its files.
    long probed = changes.getCount(Count.FILES_PROBED);
    if (probed > 0 || (write.matchesByKey() && UpsertPlanner.canProbe(spark, state))) {
      details.put(WriteMetric.FILES_PROBED, probed);
      details.put(WriteMetric.FILES_SKIPPED, state.files().all().count() - probed);
    }
    return new WriteSummary(
        changes.getCount(Count.UPDATED),
        changes.getCount(Count.DELETED),
        changes.getCount(Count.INSERTED),
        Optional.of(state).filter(unused -> !changes.isEmpty()),
        details);
  }

  private Written applyStatement(TableState state) {
    boolean overwrites = write.kind() == Write.Kind.OVERWRITE;
    if (!write.matchesByKey() || overwrites) {
      DeltaLog.assertRemovable(state.snapshot());
    }
    WriteResult changes = writeFiles(overwrites ? state.only(List.of()) : state);
    if (overwrites) {
      state.files().all().forEach(changes::removeFile);
    }
    return new Written(changes, History.of(write.kind(), TargetRows.findCondition(query), changes));
  }

  /** Writes the files, and commits nothing. */
  public WriteResult writeFiles(TableState state) {
    BucketJob job =
        write.matchesByKey()
            ? UpsertPlanner.plan(spark, state, write, query)
            : new UpdateDeletePlanner(spark, state, write, query).plan();
    return job.run(spark, state);
  }

  private static long toMillis(long nanos) {
    return TimeUnit.NANOSECONDS.toMillis(nanos);
  }
}
