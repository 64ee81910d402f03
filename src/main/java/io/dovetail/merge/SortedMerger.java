package io.dovetail.merge;

import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Merges sorted streams into one. A merged batch is a view of the sources' current batches, so it
 * ends when any of those does.
 *
 * <p>One source leads, and gives rows until it passes the least of the others. Those wait in a
 * heap. In a bucket one large file leads most of the time, and a row of another moves it only to
 * the top of the heap and back.
 */
public final class SortedMerger implements BatchStream {
  private static final int NONE = -1;

  private final List<BatchStream> sources;
  private final BatchKeys[] keys;
  private final int[] rowIndexes;
  private final int[] sizes;
  private final SelectedRows selected;
  private final ColumnarBatch batch;

  /** The waiting sources, as a binary heap on their next keys, and the prefixes of those keys. */
  private final int[] heap;

  private final long[] prefixes;
  private int heapSize;
  private int leader = NONE;
  private boolean started;

  private SortedMerger(List<BatchStream> sources, StructType schema, SortKey key) {
    this.sources = sources;
    keys = sources.stream().map(source -> new BatchKeys(key)).toArray(BatchKeys[]::new);
    rowIndexes = new int[sources.size()];
    sizes = new int[sources.size()];
    heap = new int[sources.size()];
    prefixes = new long[sources.size()];
    selected = new SelectedRows(schema, sources.size());
    batch = SelectedRows.createBatch(selected);
  }

  public static BatchStream of(List<BatchStream> sources, StructType schema, SortKey key) {
    return sources.size() == 1 ? sources.get(0) : new SortedMerger(sources, schema, key);
  }

  @Override
  public boolean next() {
    if (!started) {
      buildHeap();
    } else if (leader != NONE && rowIndexes[leader] == sizes[leader]) {
      if (loadNextBatch(leader)) {
        replaceLeaderIfPassed();
      } else {
        promoteHeapRoot();
      }
    }
    int count = leader == NONE ? 0 : selectRows();
    batch.setNumRows(count);
    return count > 0;
  }

  private void buildHeap() {
    started = true;
    for (int source = 0; source < heap.length; source++) {
      if (loadNextBatch(source)) {
        heap[heapSize++] = source;
      }
    }
    for (int heapIndex = heapSize - 1; heapIndex >= 0; heapIndex--) {
      siftDown(heapIndex, heap[heapIndex]);
    }
    promoteHeapRoot();
  }

  /** Takes rows until the batch is full or the leader's batch is used up. */
  private int selectRows() {
    int count = 0;
    while (count < SelectedRows.CAPACITY) {
      int source = leader;
      BatchKeys own = keys[source];
      long limit = heapSize == 0 ? Long.MAX_VALUE : prefixes[0];
      int row = rowIndexes[source];
      int end = Math.min(sizes[source], row + SelectedRows.CAPACITY - count);
      do {
        selected.selectRow(count++, source, row++);
      } while (row < end && own.getPrefix(row) < limit);
      rowIndexes[source] = row;
      if (row == sizes[source]) {
        break;
      }
      replaceLeaderIfPassed();
    }
    return count;
  }

  private boolean loadNextBatch(int source) {
    BatchStream stream = sources.get(source);
    if (!stream.next()) {
      return false;
    }
    keys[source].load(stream.batch());
    selected.bindBatch(source, stream.batch());
    rowIndexes[source] = 0;
    sizes[source] = stream.batch().numRows();
    return true;
  }

  /** Swaps the leader for the root of the heap, if that has a lesser key. */
  private void replaceLeaderIfPassed() {
    int source = leader;
    if (heapSize > 0 && precedes(0, source, keys[source].getPrefix(rowIndexes[source]))) {
      leader = heap[0];
      siftDown(0, source);
    }
  }

  /** Makes the root of the heap the leader, after the leader has ended. */
  private void promoteHeapRoot() {
    leader = heapSize == 0 ? NONE : heap[0];
    if (heapSize > 0) {
      siftDown(0, heap[--heapSize]);
    }
  }

  /** Puts a source at a free index of the heap, or below it. */
  private void siftDown(int free, int source) {
    long prefix = keys[source].getPrefix(rowIndexes[source]);
    int heapIndex = free;
    for (int child = 2 * heapIndex + 1; child < heapSize; child = 2 * heapIndex + 1) {
      if (child + 1 < heapSize) {
        child += selectSmallerChild(child);
      }
      if (!precedes(child, source, prefix)) {
        break;
      }
      heap[heapIndex] = heap[child];
      prefixes[heapIndex] = prefixes[child];
      heapIndex = child;
    }
    heap[heapIndex] = source;
    prefixes[heapIndex] = prefix;
  }

  /**
   * 0 for this heap index and 1 for the next. No processor can predict it, so it is a value and not
   * a jump.
   */
  private int selectSmallerChild(int heapIndex) {
    if (prefixes[heapIndex + 1] == prefixes[heapIndex]) {
      return precedes(heapIndex + 1, heap[heapIndex], prefixes[heapIndex]) ? 1 : 0;
    }
    return prefixes[heapIndex + 1] < prefixes[heapIndex] ? 1 : 0;
  }

  /**
   * Whether the key at an index of the heap is less than a source's next, which has this prefix.
   */
  private boolean precedes(int heapIndex, int source, long prefix) {
    if (prefixes[heapIndex] != prefix) {
      return prefixes[heapIndex] < prefix;
    }
    return keys[heap[heapIndex]].compare(
            rowIndexes[heap[heapIndex]], keys[source], rowIndexes[source])
        < 0;
  }

  @Override
  public ColumnarBatch batch() {
    return batch;
  }
}
