package io.dovetail.write;

import io.dovetail.compat.Scala;
import io.dovetail.runtime.Rdds;
import io.dovetail.storage.PreferredLocations;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.rdd.CoalescedRDD;
import org.apache.spark.rdd.RDD;

/** The work that each task of a write does on its share of the changes. */
public abstract sealed class WriteTask<T> implements Serializable
    permits ChangeRows, CopyBatches, UpdateRows {
  /** Beyond this many tasks for each core, a task takes several partitions in turn. */
  private static final int TASKS_PER_CORE = 4;

  abstract void write(Iterator<T> rows, ChangeWriter writer) throws IOException;

  /** Whether the written files may repeat a key, and have to be checked before the commit. */
  public boolean needsKeyCheck() {
    return false;
  }

  /** Runs the tasks as one job. Only the attempts that Spark accepts have their files returned. */
  public final WriteResult run(WriteContext context, RDD<T> rows) {
    WriteResult all = new WriteResult();
    Rdds.run(
            context.table().isBucketed() ? coalesceIntoTasks(context, rows) : rows,
            WriteResult.class,
            (partition, changes) -> run(context, changes))
        .forEach(all::addTaskResult);
    return all;
  }

  /** Does the work of one task on this thread. */
  public final WriteResult run(WriteContext context, Iterator<T> rows) {
    try (ChangeWriter writer = new ChangeWriter(context)) {
      write(rows, writer);
      return writer.prepareCommit();
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }

  private RDD<T> coalesceIntoTasks(WriteContext context, RDD<T> rows) {
    PreferredLocations locations = PreferredLocations.of(rows.sparkContext(), context.storage());
    boolean byBucket = rows.getNumPartitions() == context.table().buckets();
    return new CoalescedRDD<>(
        rows,
        TASKS_PER_CORE * rows.sparkContext().defaultParallelism(),
        Scala.some(
            new BucketCoalescer(
                partition -> byBucket ? locations.getLocations(partition) : List.of())),
        rows.elementClassTag());
  }
}
