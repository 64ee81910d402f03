package io.dovetail.execution.fallback;

import io.dovetail.log.CommitInterceptor;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.OptimisticTransaction;

/**
 * Stops an upsert by Delta's MERGE that has updated more rows than it had keys. Only a writer
 * without the extension leaves a key twice, and PUT must then replace all copies with one row.
 */
final class DuplicateMatchGuard extends CommitInterceptor {
  /** Nothing was committed. */
  static final class DuplicateStoredKeyException extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  @Override
  protected boolean shouldIntercept(OptimisticTransaction transaction) {
    return true;
  }

  @Override
  protected Commit intercept(OptimisticTransaction transaction, Commit commit) {
    if (commit.operation() instanceof DeltaOperations.Merge) {
      var metrics = transaction.getOperationMetrics(commit.operation()).get();
      ToLongFunction<String> count = name -> Long.parseLong(metrics.apply(name));
      if (count.applyAsLong("numTargetRowsUpdated") + count.applyAsLong("numTargetRowsInserted")
          != count.applyAsLong("numSourceRows")) {
        throw new DuplicateStoredKeyException();
      }
    }
    return commit;
  }
}
