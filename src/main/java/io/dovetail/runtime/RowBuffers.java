package io.dovetail.runtime;

import java.io.IOException;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.ExternalAppendOnlyUnsafeRowArray;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;

/** Spark's buffers and sorters for rows, which spill when a task's memory runs out. */
public final class RowBuffers {
  private static final int ROWS_ON_HEAP = 1 << 14;
  private static final long BYTES_ON_HEAP = 8L << 20;

  /** Spark's default page is up to 64 MB, which is slow to clear for a few rows. */
  private static final long PAGE_BYTES = 2L << 20;

  private RowBuffers() {}

  public static ExternalAppendOnlyUnsafeRowArray createSpillableArray() {
    TaskContext task = TaskContext.get();
    SparkEnv env = SparkEnv.get();
    return new ExternalAppendOnlyUnsafeRowArray(
        task.taskMemoryManager(),
        env.blockManager(),
        env.serializerManager(),
        task,
        /* initialSize= */ 1024,
        PAGE_BYTES,
        ROWS_ON_HEAP,
        BYTES_ON_HEAP,
        /* numRowsSpillThreshold= */ Integer.MAX_VALUE,
        /* sizeInBytesSpillThreshold= */ Long.MAX_VALUE);
  }

  /** Sorts rows by expressions that are bound to them. */
  public static UnsafeExternalRowSorter createSorter(StructType schema, List<SortOrder> order)
      throws IOException {
    RowOrder by = new RowOrder(order);
    UnsafeExternalRowSorter.PrefixComputer computer =
        new UnsafeExternalRowSorter.PrefixComputer() {
          private final Prefix result = new Prefix();

          @Override
          public Prefix computePrefix(InternalRow row) {
            by.computePrefix(row, result);
            return result;
          }
        };
    return UnsafeExternalRowSorter.create(
        schema,
        by.getComparator(),
        by.getPrefixComparator(),
        computer,
        PAGE_BYTES,
        /* canUseRadixSort= */ by.isDecidedByPrefix());
  }

  /** Copies a row's bytes. For the usual short row, {@code writeToMemory} spends more on checks. */
  public static void copyRow(UnsafeRow row, byte[] output, int offset) {
    if (row.getBaseObject() instanceof byte[] bytes) {
      int from = (int) (row.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
      System.arraycopy(bytes, from, output, offset, row.getSizeInBytes());
    } else {
      row.writeToMemory(output, (long) Platform.BYTE_ARRAY_OFFSET + offset);
    }
  }
}
