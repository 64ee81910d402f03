package io.dovetail.read;

import static io.dovetail.compat.Scala.seq;

import com.google.common.collect.AbstractIterator;
import io.dovetail.compat.Scala;
import io.dovetail.parquet.FileBatches;
import io.dovetail.storage.PreferredLocations;
import io.dovetail.storage.ReadErrors;
import io.dovetail.storage.Storage;
import io.dovetail.table.ColumnTable;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.collection.immutable.Seq;

/** The live rows of lists of slices, as column batches. Each list is a partition. */
public final class ScanRdd extends RDD<ColumnarBatch> {
  private static final Logger LOG = LoggerFactory.getLogger(ScanRdd.class);

  /** Whether batches end with a column of row addresses. */
  public enum Addresses {
    WITH,
    WITHOUT
  }

  /**
   * What to read of each slice.
   *
   * @param filters may be used to skip rows
   * @param rows counts the rows read
   */
  public record Request(
      ColumnTable table,
      Storage storage,
      StructType columns,
      List<Filter> filters,
      Addresses addresses,
      ReadErrors.Tolerance tolerance,
      SQLMetric rows)
      implements Serializable {}

  private record Task(int index, List<FileSlice> slices) implements Partition {}

  private final Request request;
  private final transient List<List<FileSlice>> tasks;
  private transient @Nullable PreferredLocations locations;

  public ScanRdd(SparkContext context, Request request, List<List<FileSlice>> tasks) {
    super(context, seq(), Scala.classTag(ColumnarBatch.class));
    this.request = request;
    this.tasks = tasks;
  }

  @Override
  public Partition[] getPartitions() {
    return IntStream.range(0, tasks.size())
        .mapToObj(i -> new Task(i, tasks.get(i)))
        .toArray(Partition[]::new);
  }

  /** A search for keys goes to where they are cached. Any other scan runs anywhere. */
  @Override
  public Seq<String> getPreferredLocations(Partition partition) {
    List<FileSlice> slices = ((Task) partition).slices();
    if (slices.isEmpty() || slices.get(0).keys() == null) {
      return seq();
    }
    if (locations == null) {
      locations = PreferredLocations.of(sparkContext(), request.storage());
    }
    return seq(locations.getLocations(slices.get(0).file().bucket()));
  }

  @Override
  public scala.collection.Iterator<ColumnarBatch> compute(
      Partition partition, TaskContext context) {
    return Scala.iterator(new Batches(request, ((Task) partition).slices().iterator(), context));
  }

  private static final class Batches extends AbstractIterator<ColumnarBatch> {
    private final Request request;
    private final Iterator<FileSlice> slices;
    private final TaskContext context;
    private final SliceReader reader;
    private final OnHeapColumnVector addresses = new OnHeapColumnVector(1, DataTypes.LongType);
    private final OpenFile<FileBatches> open;
    private long firstAddress;

    Batches(Request request, Iterator<FileSlice> slices, TaskContext context) {
      this.request = request;
      this.slices = slices;
      this.context = context;
      this.open = new OpenFile<>(context);
      this.reader =
          new SliceReader(request.table(), request.storage(), request.columns(), request.filters());
    }

    @Override
    protected @Nullable ColumnarBatch computeNext() {
      context.killTaskIfInterrupted();
      FileBatches file = null;
      while (file == null) {
        if (open.get() == null && !slices.hasNext()) {
          return endOfData();
        }
        file = readBatch();
      }
      request.rows().add(file.batch().numRows());
      context.taskMetrics().inputMetrics().incRecordsRead(file.batch().numRows());
      return request.addresses() == Addresses.WITH ? withAddresses(file) : file.batch();
    }

    /** Advances the open file, or else the next. Returns null, and closes it, at its end. */
    private @Nullable FileBatches readBatch() {
      try {
        if (open.get() == null) {
          FileSlice slice = slices.next();
          firstAddress = slice.address();
          reader.read(slice).ifPresent(open::set);
        }
        FileBatches file = open.get();
        if (file != null && file.next()) {
          return file;
        }
      } catch (Exception e) {
        if (!request.tolerance().ignoresFailure(e)) {
          throw Scala.raise(e);
        }
        LOG.warn("Skipped the rest of an unreadable file of {}", request.table().name(), e);
      }
      open.close();
      return null;
    }

    private ColumnarBatch withAddresses(FileBatches from) {
      ColumnarBatch batch = from.batch();
      addresses.reserve(batch.numRows());
      for (int i = 0; i < batch.numRows(); i++) {
        addresses.putLong(i, firstAddress + from.getPosition(i));
      }
      ColumnVector[] columns = new ColumnVector[batch.numCols() + 1];
      Arrays.setAll(columns, i -> i < batch.numCols() ? batch.column(i) : addresses);

      return new ColumnarBatch(columns, batch.numRows());
    }
  }
}
