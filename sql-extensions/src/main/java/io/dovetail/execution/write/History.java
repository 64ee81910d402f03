package io.dovetail.execution.write;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import io.dovetail.plan.Write;
import io.dovetail.storage.DataFile;
import io.dovetail.write.WriteResult;
import io.dovetail.write.WriteResult.Count;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaOperations;
import scala.Option;

/** How a statement of the bucket writer appears in DESCRIBE HISTORY, in Delta's own terms. */
public record History(DeltaOperations.Operation operation, Map<String, Long> metrics) {

  /** What the changed files do not tell of a MERGE. */
  record MergeCounts(long sourceRows, long updatedWithoutSource, long deletedWithoutSource) {
    static MergeCounts ofUpsert(WriteResult changes) {
      return new MergeCounts(
          changes.getCount(Count.INSERTED) + changes.getCount(Count.UPDATED), 0, 0);
    }
  }

  public static History of(Write.Kind kind, WriteResult changes) {
    return of(kind, Optional.empty(), changes);
  }

  /** For a statement other than MERGE. */
  static History of(Write.Kind kind, Optional<Expression> condition, WriteResult changes) {
    if (kind == Write.Kind.PUT) {
      DeltaOperations.Operation upsert =
          new DeltaOperations.Merge(
              Scala.none(),
              Scala.none(),
              Scala.none(),
              Scala.none(),
              seq(createClause("update")),
              seq(createClause("insert")),
              seq());
      return ofMerge(upsert, changes, MergeCounts.ofUpsert(changes));
    }
    Map<String, Long> metrics = new HashMap<>();
    addFiles(metrics, changes);
    if (kind == Write.Kind.UPDATE || kind == Write.Kind.DELETE) {
      metrics.put("numUpdatedRows", changes.getCount(Count.UPDATED));
      metrics.put("numDeletedRows", changes.getCount(Count.DELETED));
      metrics.put("numCopiedRows", changes.getCount(Count.COPIED));
      return new History(
          kind == Write.Kind.UPDATE
              ? new DeltaOperations.Update(Scala.option(condition))
              : new DeltaOperations.Delete(seq(condition.stream().toList())),
          metrics);
    }
    metrics.put("numFiles", changes.getAddedFileCount());
    metrics.put("numOutputRows", changes.getCount(Count.INSERTED));
    metrics.put("numOutputBytes", changes.getAddedBytes());
    return new History(
        createWriteOperation(
            kind == Write.Kind.INSERT ? SaveMode.Append : SaveMode.Overwrite, Scala.none()),
        metrics);
  }

  static History ofMerge(
      DeltaOperations.Operation operation, WriteResult changes, MergeCounts counts) {
    long updated = changes.getCount(Count.UPDATED);
    long deleted = changes.getCount(Count.DELETED);
    Map<String, Long> metrics = new HashMap<>();
    metrics.put("operationNumSourceRows", counts.sourceRows());
    metrics.put("numTargetRowsInserted", changes.getCount(Count.INSERTED));
    metrics.put("numTargetRowsUpdated", updated);
    metrics.put("numTargetRowsMatchedUpdated", updated - counts.updatedWithoutSource());
    metrics.put("numTargetRowsNotMatchedBySourceUpdated", counts.updatedWithoutSource());
    metrics.put("numTargetRowsDeleted", deleted);
    metrics.put("numTargetRowsMatchedDeleted", deleted - counts.deletedWithoutSource());
    metrics.put("numTargetRowsNotMatchedBySourceDeleted", counts.deletedWithoutSource());
    metrics.put("numTargetRowsCopied", changes.getCount(Count.COPIED));
    metrics.put("numTargetFilesAdded", changes.getAddedFileCount());
    metrics.put("numTargetFilesRemoved", (long) changes.getRemovedFiles().size());
    metrics.put("numTargetBytesAdded", changes.getAddedBytes());
    metrics.put("numTargetBytesRemoved", sumBytes(changes.getRemovedFiles()));
    metrics.put("numTargetChangeFilesAdded", 0L);
    addVectors(metrics, "numTargetDeletionVectors", changes);
    return new History(operation, metrics);
  }

  /** An overwrite that changes the table's partition columns. */
  static History ofNewLayout(WriteResult changes) {
    return new History(
        createWriteOperation(SaveMode.Overwrite, Scala.some(true)),
        of(Write.Kind.OVERWRITE, changes).metrics());
  }

  /** With the time that writing the files took. */
  History withExecutionTime(long millis) {
    Map<String, Long> timed = new HashMap<>(metrics);
    timed.put("executionTimeMs", millis);
    return new History(operation, timed);
  }

  static History ofCompaction(WriteResult changes, Compactor.Trigger trigger) {
    Map<String, Long> metrics = new HashMap<>();
    addFiles(metrics, changes);
    return new History(
        new DeltaOperations.Optimize(
            seq(),
            seq(),
            trigger == Compactor.Trigger.AUTOMATIC,
            Scala.none(),
            /* isFull= */ false),
        metrics);
  }

  private static DeltaOperations.Operation createWriteOperation(
      SaveMode mode, Option<Object> canOverwriteSchema) {
    return new DeltaOperations.Write(
        mode,
        Scala.none(),
        Scala.none(),
        Scala.none(),
        Scala.none(),
        canOverwriteSchema,
        Scala.none(),
        Scala.none(),
        Scala.none());
  }

  private static DeltaOperations.MergePredicate createClause(String action) {
    return new DeltaOperations.MergePredicate(Scala.none(), action);
  }

  private static void addFiles(Map<String, Long> metrics, WriteResult changes) {
    metrics.put("numAddedFiles", changes.getAddedFileCount());
    metrics.put("numAddedBytes", changes.getAddedBytes());
    metrics.put("numRemovedFiles", (long) changes.getRemovedFiles().size());
    metrics.put("numRemovedBytes", sumBytes(changes.getRemovedFiles()));
    addVectors(metrics, "numDeletionVectors", changes);
  }

  private static void addVectors(Map<String, Long> metrics, String prefix, WriteResult changes) {
    long replaced = countFilesWithVector(changes.getFilesWithNewDeletions());
    metrics.put(prefix + "Added", changes.getFilesWithNewDeletions().size() - replaced);
    metrics.put(prefix + "Updated", replaced);
    metrics.put(prefix + "Removed", countFilesWithVector(changes.getRemovedFiles()));
  }

  private static long countFilesWithVector(List<DataFile> files) {
    return files.stream().filter(file -> file.deletionVector() != null).count();
  }

  private static long sumBytes(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::bytes).sum();
  }
}
