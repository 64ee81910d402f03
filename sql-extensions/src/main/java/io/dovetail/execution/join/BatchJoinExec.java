package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.merge.BatchStream;
import io.dovetail.merge.SortKey;
import io.dovetail.merge.SortedJoiner;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.PartitioningCollection;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/**
 * The inner join of two tables' buckets, a batch at a time. It compares keys in arrays and copies
 * no row. The join's keys hold the whole key of the table on the {@code bufferedSide} side.
 */
public final class BatchJoinExec extends BatchExec {
  private final Seq<Attribute> streamedKeys;
  private final Seq<Attribute> bufferedKeys;
  private final SparkPlan streamedSide;
  private final SparkPlan bufferedSide;

  /** Both inputs are a {@link ReadBucketsExec}, with the same buckets and ranges. */
  public BatchJoinExec(
      Seq<Attribute> streamedKeys,
      Seq<Attribute> bufferedKeys,
      SparkPlan streamedSide,
      SparkPlan bufferedSide) {
    this.streamedKeys = streamedKeys;
    this.bufferedKeys = bufferedKeys;
    this.streamedSide = streamedSide;
    this.bufferedSide = bufferedSide;
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    StructType streamedSchema = streamedSide.schema();
    StructType bufferedSchema = bufferedSide.schema();
    SortKey streamedKey = sortKey(streamedSide, streamedKeys);
    SortKey bufferedKey = sortKey(bufferedSide, bufferedKeys);
    SQLMetric rows = rows();
    return batches(streamedSide)
        .<ColumnarBatch, ColumnarBatch>zipPartitions(
            batches(bufferedSide),
            (streamedBatches, bufferedBatches) ->
                new SortedJoiner(
                        new SortedJoiner.Side(
                            BatchStream.of(streamedBatches), streamedSchema, streamedKey),
                        new SortedJoiner.Side(
                            BatchStream.of(bufferedBatches), bufferedSchema, bufferedKey))
                    .iterator(rows))
        .rdd();
  }

  private static JavaRDD<ColumnarBatch> batches(SparkPlan input) {
    return input.executeColumnar().toJavaRDD();
  }

  @Override
  public Partitioning outputPartitioning() {
    return new PartitioningCollection(
        seq(streamedSide.outputPartitioning(), bufferedSide.outputPartitioning()));
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    List<SortOrder> order = new ArrayList<>();
    for (SortOrder key : Expressions.ascending(list(streamedKeys))) {
      order.add(
          new SortOrder(
              key.child(),
              key.direction(),
              key.nullOrdering(),
              seq(bufferedKeys.apply(order.size()))));
    }
    return seq(order);
  }

  @Override
  public Seq<Attribute> output() {
    return seq(
        Stream.of(streamedSide, bufferedSide)
            .flatMap(input -> list(input.output()).stream())
            .toList());
  }

  @Override
  public List<Object> args() {
    return List.of(streamedKeys, bufferedKeys, streamedSide, bufferedSide);
  }
}
