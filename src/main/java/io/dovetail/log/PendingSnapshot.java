package io.dovetail.log;

import io.dovetail.compat.Scala;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.SnapshotDescriptor;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.actions.Protocol;
import scala.Option;

/** A table as its transaction will leave it, for reading files that are not committed yet. */
public record PendingSnapshot(DeltaLog deltaLog, long version, Metadata metadata, Protocol protocol)
    implements SnapshotDescriptor {
  public PendingSnapshot(OptimisticTransaction transaction) {
    this(
        transaction.deltaLog(),
        transaction.readVersion(),
        transaction.metadata(),
        transaction.protocol());
  }

  @Override
  public Path logPath() {
    return deltaLog.logPath();
  }

  @Override
  public Option<Object> numOfFilesIfKnown() {
    return Scala.none();
  }

  @Override
  public Option<Object> sizeInBytesIfKnown() {
    return Scala.none();
  }
}
