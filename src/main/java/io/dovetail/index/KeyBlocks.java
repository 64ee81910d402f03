package io.dovetail.index;

import io.dovetail.parquet.BatchSizes;
import io.dovetail.parquet.FileBatches;
import io.dovetail.parquet.FileReader;
import io.dovetail.parquet.ParquetFile;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.FileCache;
import io.dovetail.table.KeyType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.roaringbitmap.RoaringBitmap;

/**
 * The index columns of one file, in blocks that are read when first needed and then cached. Nothing
 * is stored beside the file, so the index cannot be stale and is safe to lose.
 */
final class KeyBlocks {
  private static final int MAX_ROWS = 1 << 16;
  private static final int MAX_BLOCKS_PER_READ = 64;
  private static final long MAX_BYTES_PER_READ = 16L << 20;

  /** A miss this few blocks after the last read counts as a walk through the file. */
  private static final int SEQUENTIAL_GAP = 4;

  private record Block(FileCache.FileId file, String columns, int blockIndex)
      implements FileCache.Key<Keys> {
    @Override
    public long bytes(Keys keys) {
      return keys.getSizeInBytes();
    }
  }

  private record BlockSize(FileCache.FileId file, String columns)
      implements FileCache.Key<Integer> {
    @Override
    public long bytes(Integer rows) {
      return Integer.BYTES;
    }
  }

  private final int rowsPerBlock;
  private final FileReader reader;
  private final DataFile file;
  private final FileCache.FileId identity;
  private final String columns;

  /** The blocks of the last read, which a full cache may not have taken. */
  private List<Keys> lastRead = List.of();

  private int lastReadStart;

  KeyBlocks(FileReader reader, DataFile file) throws IOException {
    this.reader = reader;
    this.file = file;
    this.identity = reader.getStorage().getFileId(file);
    this.columns = String.join("\0", reader.getColumns().fieldNames());
    boolean mayHaveLargeKeys =
        file.maxRowBytes() > 4 * MAX_BYTES_PER_READ / MAX_ROWS
            && reader
                .getColumns()
                .exists(field -> KeyType.of(field.dataType()).orElseThrow() == KeyType.BYTES);
    this.rowsPerBlock =
        mayHaveLargeKeys
            ? FileCache.get(new BlockSize(identity, columns), this::measureBlockSize)
            : MAX_ROWS;
  }

  private int measureBlockSize() throws IOException {
    try (ParquetFile parquet = new ParquetFile(reader.getStorage(), file)) {
      long keyBytes =
          BatchSizes.measureMeanRowBytes(parquet, List.of(reader.getColumns().fields()));
      return (int) Math.max(1, Math.min(MAX_ROWS, MAX_BYTES_PER_READ / Math.max(1, keyBytes)));
    }
  }

  int getRowsPerBlock() {
    return rowsPerBlock;
  }

  int getBlockCount() {
    return (int) ((file.rows() + rowsPerBlock - 1) / rowsPerBlock);
  }

  Keys getBlock(int blockIndex) throws IOException {
    if (blockIndex >= lastReadStart && blockIndex < lastReadStart + lastRead.size()) {
      return lastRead.get(blockIndex - lastReadStart);
    }
    Keys cached = FileCache.find(new Block(identity, columns, blockIndex));
    if (cached != null) {
      return cached;
    }
    lastRead = readBlocks(blockIndex, blockIndex + getReadAheadBlocks(blockIndex));
    lastReadStart = blockIndex;
    return lastRead.get(0);
  }

  /** A walk reads more at a time as it goes on, since each read may be a request to a store. */
  private int getReadAheadBlocks(int blockIndex) {
    int gap = blockIndex - lastReadStart - lastRead.size();
    if (lastRead.isEmpty() || gap < 0 || gap >= SEQUENTIAL_GAP) {
      return 1;
    }
    long maxBlocks = 1 + MAX_BYTES_PER_READ / (1 + lastRead.get(0).getSizeInBytes());
    return (int) Math.min(Math.min(4L * lastRead.size(), maxBlocks), MAX_BLOCKS_PER_READ);
  }

  private List<Keys> readBlocks(int from, int to) throws IOException {
    long position = (long) from * rowsPerBlock;
    long end = Math.min(file.rows(), (long) to * rowsPerBlock);
    List<Keys> blocks = new ArrayList<>();
    Keys builder = new Keys(reader.getColumns());
    try (FileBatches batches = reader.read(file, RoaringBitmap.bitmapOfRange(position, end))) {
      while (batches.next()) {
        ColumnarBatch batch = batches.batch();
        for (int row = 0; row < batch.numRows(); ) {
          int count = Math.min(batch.numRows() - row, rowsPerBlock - builder.size());
          builder.add(batch, row, count);
          row += count;
          position += count;
          if (position == end || builder.size() == rowsPerBlock) {
            Keys block = builder.toPacked();
            FileCache.offer(new Block(identity, columns, from + blocks.size()), block);
            blocks.add(block);
            builder.clear();
          }
        }
      }
    }
    return blocks;
  }
}
