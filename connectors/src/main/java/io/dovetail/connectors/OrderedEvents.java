package io.dovetail.connectors;

import io.dovetail.compat.Scala;
import io.dovetail.plan.EventOrigin;
import io.dovetail.plan.Markers;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The rows of a micro-batch, each followed by its arrival number and its {@link EventOrigin}. */
final class OrderedEvents extends RDD<InternalRow> {
  private static final long serialVersionUID = 1;

  /** The low bits of an arrival number count the rows of one input. */
  private static final int ROW_BITS = 33;

  private record Input(Partition partition, long firstArrival, long origin)
      implements Serializable {}

  private record Task(int index, List<Input> inputs) implements Partition {}

  private final RDD<InternalRow> rows;
  private final transient List<Task> tasks;

  private OrderedEvents(RDD<InternalRow> rows, List<Task> tasks) {
    super(rows, rows.elementClassTag());
    this.rows = rows;
    this.tasks = tasks;
  }

  /** A leaf, because planning the batch's query again would lose its state and its watermark. */
  static LogicalPlan createPlan(Dataset<?> batch) {
    RDD<InternalRow> rows = batch.queryExecution().toRdd();
    List<Task> tasks =
        IntStream.range(0, rows.getNumPartitions())
            .mapToObj(index -> new Task(index, new ArrayList<>()))
            .toList();
    assignParts(BatchSplitter.split(batch.queryExecution().executedPlan(), rows), tasks);
    StructType schema =
        batch
            .schema()
            .add(Markers.ARRIVAL, DataTypes.LongType)
            .add(Markers.ORIGIN, DataTypes.LongType);
    return batch
        .sparkSession()
        .internalCreateDataFrame(new OrderedEvents(rows, tasks), schema, /* isStreaming= */ false)
        .logicalPlan();
  }

  /** Numbers the parts in the order of their positions. */
  private static void assignParts(List<BatchSplitter.Part> parts, List<Task> tasks) {
    EventPosition previous = EventPosition.UNORDERED;
    int source = 0;
    int rank = 0;
    int file = 0;
    long arrival = 0;
    for (BatchSplitter.Part part :
        parts.stream()
            .sorted(Comparator.comparing(BatchSplitter.Part::position, EventPosition.ORDER))
            .toList()) {
      EventPosition position = part.position();
      source += position.source().equals(previous.source()) ? 0 : 1;
      rank += position.rank() == previous.rank() ? 0 : 1;
      // Two scans of one file give each event twice, with no order between the copies.
      file +=
          position.file().equals(previous.file()) && position.offset() > previous.offset() ? 0 : 1;
      long origin =
          EventOrigin.of(source, rank, position.file().isEmpty() ? EventOrigin.UNORDERED : file);
      tasks
          .get(part.task())
          .inputs()
          .add(new Input(part.partition(), arrival++ << ROW_BITS, origin));
      previous = position;
    }
  }

  @Override
  public Partition[] getPartitions() {
    return tasks.toArray(Partition[]::new);
  }

  @Override
  public scala.collection.Iterator<InternalRow> compute(Partition partition, TaskContext context) {
    return Scala.iterator(((Task) partition).inputs().iterator())
        .flatMap(input -> readInput(input, context));
  }

  private scala.collection.Iterator<InternalRow> readInput(Input input, TaskContext context) {
    InternalRow numbers =
        new SpecificInternalRow(Scala.<DataType>seq(DataTypes.LongType, DataTypes.LongType));
    numbers.setLong(0, input.firstArrival());
    numbers.setLong(1, input.origin());
    JoinedRow event = new JoinedRow();
    return rows.iterator(input.partition(), context)
        .map(row -> {
          numbers.setLong(0, numbers.getLong(0) + 1);
          return event.apply(row, numbers);
        });
  }
}
