package io.dovetail.write;

import static java.util.Objects.requireNonNull;

import io.dovetail.storage.TableFiles;
import io.dovetail.table.BucketFunction;
import io.dovetail.table.ColumnTable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Writes rows again that come as batches, bucket by bucket and in order. No batch spans two
 * buckets.
 */
public final class CopyBatches extends WriteTask<ColumnarBatch> {
  private final Map<Integer, Integer> maxRowBytesByBucket = new HashMap<>();

  /** Creates the task for the rows of some files, each of which has a known row size bound. */
  public CopyBatches(TableFiles source) {
    source
        .all()
        .forEach(file -> maxRowBytesByBucket.merge(file.bucket(), file.maxRowBytes(), Math::max));
  }

  @Override
  void write(Iterator<ColumnarBatch> batches, ChangeWriter writer) throws IOException {
    ColumnTable table = writer.getContext().table();
    BucketFunction bucketFunction = table.bucketFunction(table.bucketColumns());
    int currentBucket = ChangeRowLayout.ANY_FILE_GROUP;
    while (batches.hasNext()) {
      ColumnarBatch batch = batches.next();
      int bucket = bucketFunction.of(batch.getRow(0));
      if (bucket != currentBucket) {
        writer.startFileGroup(bucket, bucket);
        currentBucket = bucket;
      }
      writer.insertRows(batch, requireNonNull(maxRowBytesByBucket.get(bucket)));
      writer.addCount(WriteResult.Count.INSERTED, batch.numRows());
    }
  }
}
