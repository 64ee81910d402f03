package io.dovetail.shuffle;

import com.google.common.collect.Iterators;
import io.dovetail.compat.Scala;
import io.dovetail.runtime.RowBuffers;
import io.dovetail.runtime.RowOrder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.array.LongArray;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparators.RadixSortSupport;
import org.apache.spark.util.collection.unsafe.sort.RadixSort;

/**
 * Sorts the rows of shuffled blocks. While the blocks fit a small budget they are sorted where they
 * are, and read ahead: Spark's sorter copies each row, and then stalls on a cache miss for each.
 * More rows than that go to Spark's sorter, which spills.
 */
final class SortedBlocks implements Iterator<InternalRow> {
  private static final long MAX_BYTES =
      Math.min(
          64L << 20,
          Runtime.getRuntime().maxMemory() / 32 / Runtime.getRuntime().availableProcessors());

  private static final int PREFETCH_ROWS = 32;
  private static final int CACHE_LINE = 64;

  private final List<byte[]> blocks;
  private final UnsafeRow row;

  /** How far into a row to read ahead. The processor itself follows a longer one. */
  private final int prefetchDistance;

  /** Pairs of a row's pointer and its sort prefix. */
  private final long[] entries;

  private boolean hasNulls;
  private int next;
  private final int end;
  private int prefetched;

  /** Written to, so that reading ahead is not optimized away. */
  @SuppressWarnings("UnusedVariable")
  private long sink;

  private SortedBlocks(List<byte[]> blocks, int count, int columns, RowOrder order) {
    this.blocks = blocks;
    this.row = new UnsafeRow(columns);
    prefetchDistance =
        (int)
            Math.min(
                2 * CACHE_LINE, blocks.stream().mapToLong(block -> block.length).sum() / count - 1);
    entries = new long[4 * count];
    for (int block = 0, filled = 0; block < blocks.size(); block++) {
      filled = addEntries(block, filled, order);
    }
    RadixSortSupport radix = (RadixSortSupport) order.getPrefixComparator();
    next =
        RadixSort.sortKeyPrefixArray(
            new LongArray(MemoryBlock.fromLongArray(entries)),
            0,
            count,
            0,
            7,
            radix.sortDescending(),
            radix.sortSigned());
    end = next + 2 * count;
    prefetched = next;
    if (hasNulls || !order.isDecidedByPrefix()) {
      sortTies(order.getComparator());
    }
  }

  /** Adds the entries of a block, and returns where they end. */
  private int addEntries(int number, int from, RowOrder order) {
    var prefix = new UnsafeExternalRowSorter.PrefixComputer.Prefix();
    byte[] block = blocks.get(number);
    int filled = from;
    for (int offset = 0; offset < block.length; ) {
      entries[filled++] = ((long) number << Integer.SIZE) | offset;
      offset = RowBlocks.readRow(block, offset, row);
      order.computePrefix(row, prefix);
      hasNulls |= prefix.isNull;
      entries[filled++] = prefix.value;
    }
    return filled;
  }

  /**
   * The rows in order.
   *
   * @param order bound to the rows
   */
  static Iterator<InternalRow> sort(
      Iterator<byte[]> blocks, StructType schema, List<SortOrder> order) throws IOException {
    List<byte[]> held = new ArrayList<>();
    int count = 0;
    for (long bytes = 0; bytes < MAX_BYTES && blocks.hasNext(); ) {
      byte[] block = blocks.next();
      held.add(block);
      bytes += block.length;
      count += RowBlocks.countRows(block);
    }
    if (count <= 1 && !blocks.hasNext()) {
      return RowBlocks.unpack(held.iterator(), schema.size());
    }
    RowOrder by = new RowOrder(order);
    if (!blocks.hasNext() && by.getPrefixComparator() instanceof RadixSortSupport) {
      return new SortedBlocks(held, count, schema.size(), by);
    }
    UnsafeExternalRowSorter sorter = RowBuffers.createSorter(schema, order);
    Iterator<byte[]> all = Iterators.concat(Iterators.consumingIterator(held.iterator()), blocks);
    for (Iterator<InternalRow> rows = RowBlocks.unpack(all, schema.size()); rows.hasNext(); ) {
      sorter.insertRow((UnsafeRow) rows.next());
    }
    return Scala.iterator(sorter.sort());
  }

  private void sortTies(Comparator<InternalRow> order) {
    UnsafeRow other = new UnsafeRow(row.numFields());
    Comparator<Long> byRow =
        (left, right) -> order.compare(pointAt(left, row), pointAt(right, other));
    for (int from = next, to = next; from < end; from = to) {
      while (to < end && entries[to + 1] == entries[from + 1]) {
        to += 2;
      }
      if (to - from > 2) {
        int first = from;
        Long[] pointers = new Long[(to - from) / 2];
        Arrays.setAll(pointers, i -> entries[first + 2 * i]);
        Arrays.sort(pointers, byRow);
        for (int i = 0; i < pointers.length; i++) {
          entries[first + 2 * i] = pointers[i];
        }
      }
    }
  }

  private UnsafeRow pointAt(long pointer, UnsafeRow into) {
    RowBlocks.readRow(blocks.get((int) (pointer >>> Integer.SIZE)), (int) pointer, into);
    return into;
  }

  @Override
  public boolean hasNext() {
    return next < end;
  }

  @Override
  public InternalRow next() {
    if (next == prefetched) {
      prefetchRows();
    }
    next += 2;
    return pointAt(entries[next - 2], row);
  }

  /** Loads that do not depend on each other overlap their cache misses. */
  private void prefetchRows() {
    long sum = 0;
    for (int stop = Math.min(end, prefetched + 2 * PREFETCH_ROWS);
        prefetched < stop;
        prefetched += 2) {
      byte[] block = blocks.get((int) (entries[prefetched] >>> Integer.SIZE));
      int offset = (int) entries[prefetched];
      int last = block.length - 1;
      sum +=
          block[offset]
              + block[Math.min(offset + CACHE_LINE, last)]
              + block[Math.min(offset + prefetchDistance, last)];
    }
    sink = sum;
  }
}
