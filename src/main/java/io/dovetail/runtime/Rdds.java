package io.dovetail.runtime;

import io.dovetail.compat.Scala;
import io.dovetail.shim.PlanShims;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.util.Utils;
import scala.reflect.ClassTag;
import scala.runtime.AbstractFunction2;
import scala.runtime.AbstractFunction3;

/**
 * RDD operations for Java functions. Spark's own wrap each in a Scala closure, whose class file
 * they then read and clean on every call.
 */
public final class Rdds {
  private static final int MAX_ROUNDS = 4;

  private Rdds() {}

  /** What a task does with the items of a partition. */
  public interface OnPartition<T, R> extends Serializable {
    R apply(int partition, Iterator<T> items) throws IOException;
  }

  @SuppressWarnings("unchecked")
  public static <T, R> RDD<R> mapPartitions(
      RDD<T> rows, Class<? super R> type, OnPartition<T, Iterator<R>> function) {
    return PlanShims.mapPartitions(
        rows, new Mapper<>(function), (ClassTag<R>) Scala.classTag(type));
  }

  /**
   * Runs a job. Results travel as bytes, since Kryo, which many clusters use, cannot copy records.
   */
  public static <T, R extends Serializable> List<R> run(
      RDD<T> items, Class<R> type, OnPartition<T, R> function) {
    // A stage has a second attempt when shuffle output was lost and computed again. If the query is
    // not repeatable, partitions from different attempts would lose some rows and double others.
    for (int round = 0; round < MAX_ROUNDS; round++) {
      List<Result> results =
          runOnce(
              items,
              Result.class,
              (partition, rows) ->
                  new Result(
                      TaskContext.get().stageAttemptNumber(), function.apply(partition, rows)));
      if (results.stream().map(Result::stageAttempt).distinct().count() <= 1) {
        return results.stream().map(result -> type.cast(result.value())).toList();
      }
    }
    throw new IllegalStateException(
        "Shuffle output was lost in each of %d runs of a job. Run the statement again when executors stay up."
            .formatted(MAX_ROUNDS));
  }

  private record Result(int stageAttempt, Serializable value) implements Serializable {}

  private static <T, R extends Serializable> List<R> runOnce(
      RDD<T> items, Class<R> type, OnPartition<T, R> function) {
    OnPartition<T, byte[]> packed =
        (partition, rows) -> Utils.serialize(function.apply(partition, rows));
    Object results =
        items.sparkContext().runJob(items, new Runner<>(packed), Scala.classTag(byte[].class));
    return Arrays.stream((byte[][]) results)
        .map(bytes -> type.cast(Utils.deserialize(bytes, type.getClassLoader())))
        .toList();
  }

  private static <T, R> R call(
      OnPartition<T, R> function, int partition, scala.collection.Iterator<T> items) {
    try {
      return function.apply(partition, Scala.iterator(items));
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }

  private static final class Mapper<T, R>
      extends AbstractFunction3<
          TaskContext, Object, scala.collection.Iterator<T>, scala.collection.Iterator<R>>
      implements Serializable {
    private final OnPartition<T, Iterator<R>> function;

    Mapper(OnPartition<T, Iterator<R>> function) {
      this.function = function;
    }

    @Override
    public scala.collection.Iterator<R> apply(
        TaskContext task, Object partition, scala.collection.Iterator<T> rows) {
      return Scala.iterator(call(function, (Integer) partition, rows));
    }
  }

  private static final class Runner<T, R>
      extends AbstractFunction2<TaskContext, scala.collection.Iterator<T>, R>
      implements Serializable {
    private final OnPartition<T, R> function;

    Runner(OnPartition<T, R> function) {
      this.function = function;
    }

    @Override
    public R apply(TaskContext task, scala.collection.Iterator<T> items) {
      return call(function, task.partitionId(), items);
    }
  }
}
