package io.dovetail.storage;

import static io.dovetail.compat.Scala.list;

import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.ExecutorCacheTaskLocation;
import org.apache.spark.storage.BlockManagerId;

/**
 * Gives each bucket of a table a preferred executor, so that its tasks return to where its keys are
 * cached. It is a preference: Spark runs a task elsewhere if that executor is busy or gone.
 */
public final class PreferredLocations {
  private final List<String> executors;
  private final int firstExecutor;

  private PreferredLocations(List<String> executors, int firstExecutor) {
    this.executors = executors;
    this.firstExecutor = firstExecutor;
  }

  /** The assignment among the executors that are registered now. */
  public static PreferredLocations of(SparkContext context, Storage table) {
    if (context.isLocal()) {
      return new PreferredLocations(List.of(), 0);
    }
    var blocks = context.env().blockManager();
    List<BlockManagerId> peers = list(blocks.master().getPeers(blocks.blockManagerId()));
    return new PreferredLocations(
        peers.stream()
            .map(peer -> new ExecutorCacheTaskLocation(peer.host(), peer.executorId()).toString())
            .sorted()
            .toList(),
        table.root().hashCode() & 0xFFFF);
  }

  /** The bucket's executor, in the form of an RDD's preferred locations. */
  public List<String> getLocations(int bucket) {
    return executors.isEmpty()
        ? List.of()
        : List.of(executors.get((firstExecutor + bucket) % executors.size()));
  }
}
