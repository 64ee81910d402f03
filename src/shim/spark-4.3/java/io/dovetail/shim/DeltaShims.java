package io.dovetail.shim;

import io.dovetail.compat.Scala;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.delta.DeltaErrors;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.apache.spark.sql.delta.actions.InMemoryLogReplay;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.stats.StatisticsCollection;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/** The calls that changed in Delta 4.5. */
public final class DeltaShims {
  private DeltaShims() {}

  public static AddFile createAddFile(
      String path,
      long bytes,
      long modificationTime,
      boolean dataChange,
      String statistics,
      scala.collection.immutable.@Nullable Map<String, String> tags,
      @Nullable DeletionVectorDescriptor deletionVector) {
    return new AddFile(
        path,
        /* partitionValues= */ Scala.map(Map.<String, String>of()),
        bytes,
        modificationTime,
        dataChange,
        statistics,
        tags,
        deletionVector,
        /* baseRowId= */ Scala.none(),
        /* defaultRowCommitVersion= */ Scala.none(),
        /* clusteringProvider= */ Scala.none(),
        /* backReference= */ Scala.none(),
        /* amtPassthrough= */ Scala.none(),
        /* snapshotId= */ Scala.none(),
        /* modifiedSnapshotId= */ Scala.none());
  }

  /** The same file with other statistics. Every other field is kept. */
  public static AddFile replaceStatistics(AddFile file, String statistics) {
    return file.copy(
        file.path(),
        file.partitionValues(),
        file.size(),
        file.modificationTime(),
        file.dataChange(),
        statistics,
        file.tags(),
        file.deletionVector(),
        file.baseRowId(),
        file.defaultRowCommitVersion(),
        file.clusteringProvider(),
        file.backReference(),
        file.amtPassthrough(),
        file.snapshotId(),
        file.modifiedSnapshotId());
  }

  /** What the log knows a deletion vector by; the empty string for none. */
  public static String getVectorId(@Nullable DeletionVectorDescriptor vector) {
    return vector == null ? "" : vector.legacyUniqueId();
  }

  public static DeletionVectorDescriptor createVectorDescriptor(
      UUID file,
      String prefix,
      int offset,
      int length,
      long cardinality,
      Option<Object> maxRowIndex) {
    return DeletionVectorDescriptor.onDiskWithUuidRelativePath(
        file, prefix, length, cardinality, Scala.some(offset), maxRowIndex);
  }

  /** The commits from one version to another, both included. Missing ones are left out. */
  public static Iterator<Tuple2<Object, Seq<Action>>> readCommits(
      DeltaLog log, long firstVersion, long lastVersion, Option<CatalogTable> table) {
    return log.getChanges(
        firstVersion,
        lastVersion,
        table,
        /* failOnDataLoss= */ false,
        /* skipNoDataChangeFileActions= */ false);
  }

  public static InMemoryLogReplay createLogReplay(
      Snapshot snapshot, long minFileRetentionTimestamp) {
    return new InMemoryLogReplay(
        Scala.some(minFileRetentionTimestamp),
        snapshot.minSetTransactionRetentionTimestamp(),
        snapshot.deltaLog().dataPath(),
        /* useDeletionVectorObjectIdentity= */ false,
        /* retainFirstBackreference= */ false);
  }

  public static void writeCheckpoint(Snapshot snapshot, Option<CatalogTable> table) {
    snapshot.deltaLog().checkpoint(snapshot, table, /* amtTriggerMode= */ Scala.none());
  }

  /** The columns and struct fields for which the table collects statistics. */
  public static StructType getStatisticsColumns(Metadata table) {
    return StatisticsCollection.getIndexedColumns(
        StatisticsCollection.configuredDeltaStatsColumnSpec(table),
        table.schema(),
        table.columnMappingMode());
  }

  /** The error for a session that sets one of txnAppId and txnVersion. */
  public static Throwable createIncompleteTokenError() {
    return DeltaErrors.invalidIdempotentWritesMissingSessionConfsException();
  }
}
