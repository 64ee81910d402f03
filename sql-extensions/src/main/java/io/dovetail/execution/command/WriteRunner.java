package io.dovetail.execution.command;

import io.dovetail.execution.fallback.DeltaMerge;
import io.dovetail.execution.write.BucketWriter;
import io.dovetail.execution.write.Compactor;
import io.dovetail.execution.write.WriteSummary;
import io.dovetail.log.ReplayToken;
import io.dovetail.log.Transaction;
import io.dovetail.log.WriterQueue;
import io.dovetail.plan.Write;
import io.dovetail.plan.WriteRows;
import io.dovetail.plan.WriteTarget;
import io.dovetail.runtime.Jobs;
import io.dovetail.storage.ReadErrors;
import io.dovetail.table.DataErrors;
import io.dovetail.table.TableCapabilities;
import java.util.Optional;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.Snapshot;

/** Runs a write under its table's lock: on the bucket writer if it can, else as Delta's MERGE. */
record WriteRunner(SparkSession spark, WriteRows node, Optional<ReplayToken> token) {
  WriteSummary run() {
    WriteTarget target = node.target();
    return Jobs.runWithDescription(
        spark,
        node.write() + " " + target,
        () -> WriterQueue.run(spark, target.ref(), this::attemptWrite));
  }

  private WriteSummary attemptWrite() {
    WriteTarget target = node.target();
    Snapshot snapshot = target.ref().refresh();
    target.checkUnchanged(snapshot);
    CachedQueries cache = new CachedQueries(spark, target);
    cache.refreshStale(node.query(), snapshot);
    WriteSummary outcome =
        TableCapabilities.supportsOperation(spark, snapshot, node.write().kind().getOperation())
            ? writeBuckets(snapshot)
            : runDeltaMerge();
    cache.refreshAll();
    return outcome;
  }

  private WriteSummary writeBuckets(Snapshot snapshot) {
    BucketWriter writer = new BucketWriter(spark, node.write(), node.query());
    WriteSummary outcome;
    try {
      outcome =
          Transaction.run(
              spark,
              node.target().ref(),
              snapshot,
              transaction -> writer.runAttempt(transaction, token));
    } catch (Exception failure) {
      // The bucket writer skips no file of its table, which the session may ask for.
      if (ReadErrors.Tolerance.of(spark.sessionState().conf()).ignoresFailure(failure)) {
        return runDeltaMerge();
      }
      throw failure;
    }
    outcome.changed().ifPresent(new Compactor(spark, node.target().ref())::compactIfNeeded);
    return outcome;
  }

  private WriteSummary runDeltaMerge() {
    // Analysis leaves an overwrite to Delta, unless the table has changed since.
    if (node.write().kind() == Write.Kind.OVERWRITE) {
      throw DataErrors.definitionChanged(node.target().ref().name());
    }
    return new DeltaMerge(spark, node).runAttempt(token);
  }
}
