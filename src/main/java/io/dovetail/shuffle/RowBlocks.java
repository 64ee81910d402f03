package io.dovetail.shuffle;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import io.dovetail.compat.Scala;
import io.dovetail.runtime.Rdds;
import io.dovetail.runtime.RowBuffers;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.apache.spark.HashPartitioner;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.reflect.ClassTag;

/**
 * Shuffles rows in blocks, because a shuffle spends more on a record than on its bytes. There is
 * one open block for each partition, in which each row follows its length.
 */
public final class RowBlocks extends AbstractIterator<Tuple2<Integer, byte[]>> {
  private static final int OPEN_BYTES = 16 << 20;
  static final int MAX_BLOCK_BYTES = 64 << 10;

  /** Eight bytes, to keep rows aligned. */
  static final int HEADER = Long.BYTES;

  private static final byte[] NONE = {};

  private final Iterator<InternalRow> rows;
  private final ToIntFunction<InternalRow> partitionOf;
  private final BlockEncoder encoder;
  private final int blockBytes;
  private final byte[][] blocks;
  private final int[] used;
  private int drained;

  /** The partition whose block holds one oversized row, or -1. */
  private int oversized = -1;

  private RowBlocks(
      Iterator<InternalRow> rows,
      ToIntFunction<InternalRow> partitionOf,
      int partitions,
      BlockEncoder encoder) {
    this.rows = rows;
    this.partitionOf = partitionOf;
    this.encoder = encoder;
    blockBytes = Math.min(MAX_BLOCK_BYTES, OPEN_BYTES / partitions);
    blocks = new byte[partitions][];
    Arrays.fill(blocks, NONE);
    used = new int[partitions];
  }

  /** Takes the rows out of an open block, which is then used again. */
  private interface BlockEncoder {
    byte[] encodeBlock(byte[] block, int length);
  }

  /** Makes, in each task, the function that gives a row's partition. */
  public interface Router extends Supplier<ToIntFunction<InternalRow>>, Serializable {}

  /**
   * Sends {@link UnsafeRow}s to their partitions, and sorts each.
   *
   * @param order bound to the rows; if empty, they come in any order
   * @param bytes counts what is sent
   */
  public static RDD<InternalRow> shuffle(
      RDD<InternalRow> rows,
      StructType schema,
      int partitions,
      Router router,
      List<SortOrder> order,
      HeldBlocks held,
      SQLMetric bytes) {

    ClassTag<byte[]> block = Scala.classTag(byte[].class);
    RDD<Tuple2<Integer, byte[]>> packed =
        Rdds.mapPartitions(
            rows,
            Tuple2.class,
            (partition, each) ->
                new RowBlocks(each, router.get(), partitions, createEncoder(schema, held, bytes)));
    return Rdds.mapPartitions(
        new ShuffledRDD<>(
                packed, new HashPartitioner(partitions), Scala.classTag(int.class), block, block)
            .setSerializer(new BlockSerializer()),
        InternalRow.class,
        (partition, pairs) -> {
          PackedBlock codec = new PackedBlock(schema.size());
          Iterator<byte[]> blocks =
              Iterators.transform(
                  pairs,
                  pair ->
                      HeldBlocks.isBlockId(pair._2())
                          ? held.getBlock(pair._2())
                          : codec.unpack(pair._2()));
          return order.isEmpty()
              ? unpack(blocks, schema.size())
              : SortedBlocks.sort(blocks, schema, order);
        });
  }

  private static BlockEncoder createEncoder(StructType schema, HeldBlocks held, SQLMetric bytes) {
    PackedBlock codec = new PackedBlock(schema.size());
    return (block, length) -> {
      bytes.add(length);
      byte[] blockId = held.putBlock(block, length);
      return blockId == null ? codec.pack(block, length) : blockId;
    };
  }

  /**
   * Sorts the {@link UnsafeRow}s of one task.
   *
   * @param order bound to the rows
   */
  public static Iterator<InternalRow> sort(
      Iterator<InternalRow> rows, StructType schema, List<SortOrder> order) throws IOException {
    RowBlocks blocks = new RowBlocks(rows, row -> 0, 1, Arrays::copyOf);
    return SortedBlocks.sort(Iterators.transform(blocks, pair -> pair._2()), schema, order);
  }

  /** Points a row at the one that starts at a byte of a block. Returns where the next starts. */
  static int readRow(byte[] block, int offset, UnsafeRow row) {
    long start = (long) Platform.BYTE_ARRAY_OFFSET + offset;
    int size = (int) Platform.getLong(block, start);
    row.pointTo(block, start + HEADER, size);
    return offset + HEADER + size;
  }

  static int countRows(byte[] block) {
    int count = 0;
    for (int offset = 0; offset < block.length; count++) {
      offset += HEADER + (int) Platform.getLong(block, (long) Platform.BYTE_ARRAY_OFFSET + offset);
    }
    return count;
  }

  /** The rows of blocks, none of which is empty. Each is valid until the next is taken. */
  static Iterator<InternalRow> unpack(Iterator<byte[]> blocks, int columns) {
    return new Iterator<>() {
      private final UnsafeRow row = new UnsafeRow(columns);
      private byte[] block = NONE;
      private int offset;

      @Override
      public boolean hasNext() {
        return offset < block.length || blocks.hasNext();
      }

      @Override
      public InternalRow next() {
        if (offset == block.length) {
          block = blocks.next();
          offset = 0;
        }
        offset = readRow(block, offset, row);
        return row;
      }
    };
  }

  @Override
  protected @Nullable Tuple2<Integer, byte[]> computeNext() {
    if (oversized >= 0) {
      int partition = oversized;
      oversized = -1;
      return flushBlock(partition);
    }
    while (rows.hasNext()) {
      UnsafeRow row = (UnsafeRow) rows.next();
      int partition = partitionOf.applyAsInt(row);
      int size = HEADER + row.getSizeInBytes();
      Tuple2<Integer, byte[]> full = null;
      if (size > blocks[partition].length - used[partition]) {
        full = flushBlock(partition);
        if (size > blocks[partition].length) {
          blocks[partition] = new byte[Math.max(size, blockBytes)];
        }
      }
      long start = (long) Platform.BYTE_ARRAY_OFFSET + used[partition];
      Platform.putLong(blocks[partition], start, row.getSizeInBytes());
      RowBuffers.copyRow(row, blocks[partition], used[partition] + HEADER);
      used[partition] += size;
      if (size > blockBytes && full == null) {
        return flushBlock(partition);
      }
      if (full != null) {
        oversized = size > blockBytes ? partition : -1;
        return full;
      }
    }
    while (drained < blocks.length) {
      Tuple2<Integer, byte[]> last = flushBlock(drained++);
      if (last != null) {
        return last;
      }
    }
    return endOfData();
  }

  private @Nullable Tuple2<Integer, byte[]> flushBlock(int partition) {
    if (used[partition] == 0) {
      return null;
    }
    byte[] block = encoder.encodeBlock(blocks[partition], used[partition]);
    used[partition] = 0;
    // With one oversized block for each partition, the open blocks would have no bound.
    if (blocks[partition].length > blockBytes) {
      blocks[partition] = NONE;
    }
    return new Tuple2<>(partition, block);
  }
}
