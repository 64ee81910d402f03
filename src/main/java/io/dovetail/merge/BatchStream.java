package io.dovetail.merge;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import java.util.Iterator;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** A stream of batches. It owns no resources: the files beneath it close when their task ends. */
public interface BatchStream {
  /** Moves to the next batch, which has at least one row. */
  boolean next();

  /** Valid until the next call of {@link #next}. */
  ColumnarBatch batch();

  /** A stream over batches that each have a row. */
  static BatchStream of(Iterator<ColumnarBatch> batches) {
    return new BatchStream() {
      private @Nullable ColumnarBatch batch;

      @Override
      public boolean next() {
        batch = batches.hasNext() ? batches.next() : null;
        return batch != null;
      }

      @Override
      public ColumnarBatch batch() {
        return requireNonNull(batch);
      }
    };
  }

  /** The batches in the form that Spark takes, counting their rows. */
  default Iterator<ColumnarBatch> iterator(SQLMetric rows) {
    return new AbstractIterator<>() {
      @Override
      protected @Nullable ColumnarBatch computeNext() {
        if (!BatchStream.this.next()) {
          return endOfData();
        }
        rows.add(batch().numRows());
        return batch();
      }
    };
  }
}
