package io.dovetail.log;

import io.dovetail.compat.Scala;
import io.dovetail.compat.Singletons;
import java.util.List;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.CommittedTransaction;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.hooks.CheckpointHook$;
import org.apache.spark.sql.delta.hooks.ChecksumHook$;
import org.apache.spark.sql.delta.hooks.PostCommitHook;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.delta.util.FileNames;
import org.apache.spark.sql.delta.util.JsonUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.collection.immutable.Seq;

/** Delta's transaction, less the Spark jobs and forked processes that a commit can set off. */
final class LeanTransaction extends ShortChecksumTransaction {
  private static final Logger LOG = LoggerFactory.getLogger(LeanTransaction.class);

  private boolean checkpointIsDue;

  private LeanTransaction(TableRef table, Snapshot snapshot) {
    super(table.log(), table.catalogTable(), snapshot);
  }

  static OptimisticTransaction begin(TableRef table, Snapshot snapshot) {
    return Singletons.observer().startingTransaction(() -> new LeanTransaction(table, snapshot));
  }

  @Override
  protected boolean omitsFileList() {
    return true;
  }

  boolean hasReadWholeTable() {
    return readTheWholeTable();
  }

  /** Told yes, Delta would rebuild the table's state within the commit, only to log its size. */
  @Override
  public boolean isCheckpointNeeded(long version, Snapshot committed) {
    checkpointIsDue = super.isCheckpointNeeded(version, committed);
    return false;
  }

  /** These statistics serve Delta's own compaction, and take parsing each file's statistics. */
  @Override
  public void collectAutoOptimizeStatsAndFinalize(Seq<Action> actions, String tableId) {}

  @Override
  public void runPostCommitHook(PostCommitHook hook, CommittedTransaction commit) {
    if (hook instanceof CheckpointHook$) {
      if (checkpointIsDue) {
        Checkpoints.start((SparkSession) spark(), commit);
      }
    } else if (hook instanceof ChecksumHook$
        && commit.postCommitSnapshot().checksumOpt().isDefined()) {
      writeChecksum(commit.postCommitSnapshot(), commit.committedVersion());
    } else {
      super.runPostCommitHook(hook, commit);
    }
  }

  /** Delta writes it with Hadoop's FileContext, which forks several processes on a local disk. */
  private void writeChecksum(Snapshot snapshot, long committed) {
    if (snapshot.version() != committed
        || !(Boolean) spark().conf().get(DeltaSQLConf.DELTA_WRITE_CHECKSUM_ENABLED())) {
      return;
    }
    try {
      String json = JsonUtils.mapper().writeValueAsString(snapshot.checksumOpt().get());
      deltaLog()
          .store()
          .write(
              FileNames.checksumFile(deltaLog().logPath(), committed),
              Scala.iterator(List.of(json).iterator()),
              /* overwrite= */ false,
              deltaLog().newDeltaHadoopConf());
    } catch (Exception e) {
      LOG.warn("Could not write the optional checksum of version {}", committed, e);
    }
  }
}
