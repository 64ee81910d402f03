package io.dovetail.log;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.VersionChecksum;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.actions.Protocol;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.util.Either;

/**
 * A transaction that can leave the file list out of its checksum. Delta copies a small table's list
 * into each one, and runs a job to get or check it.
 */
public abstract class ShortChecksumTransaction extends OptimisticTransaction {
  protected ShortChecksumTransaction(
      DeltaLog log, Option<CatalogTable> catalogTable, Snapshot snapshot) {
    super(log, catalogTable, snapshot);
  }

  /** Asked during the commit. */
  protected abstract boolean omitsFileList();

  @Override
  public final Either<String, VersionChecksum> incrementallyDeriveChecksum(
      SparkSession spark,
      DeltaLog log,
      long version,
      Seq<Action> actions,
      Option<Metadata> metadata,
      Option<Protocol> protocol,
      String operation,
      Option<String> transactionId,
      Either<Snapshot, VersionChecksum> previous,
      boolean mustIncludeFileSizeHistogram,
      boolean includeFiles) {
    return super.incrementallyDeriveChecksum(
        spark,
        log,
        version,
        actions,
        metadata,
        protocol,
        operation,
        transactionId,
        previous,
        mustIncludeFileSizeHistogram,
        includeFiles && !omitsFileList());
  }
}
