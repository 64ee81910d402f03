package io.dovetail.parquet;

import static java.util.Objects.requireNonNull;

import io.dovetail.storage.FileCache;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Decodes chosen rows of one column of a {@link FlatType}. Unlike Spark's reader it goes straight
 * to a row's value, so the rows in between cost next to nothing.
 */
final class FlatColumn {
  private static final int NOT_PACKED = -1;
  private static final int SPARSE_FACTOR = 64;

  /** Plain values: where the first starts, or where each does if their width varies. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared, and its arrays are not copied.
  private record Plain(byte[] bytes, int start, int[] starts) {}

  private record Dictionary(FileCache.FileId file, long chunkStart)
      implements FileCache.Key<Plain> {
    @Override
    public long bytes(Plain values) {
      return values.bytes().length + 4L * values.starts().length;
    }
  }

  private final ParquetFile file;
  private final FlatType type;
  private final boolean nullable;
  private final List<ColumnChunkMetaData> chunks;
  private final int[] groupStarts;
  private final ColumnBuffers buffers;
  private final ChunkPages pages;

  /** Decoding a dictionary can cost more than the few rows that are read with it. */
  private final boolean keepsDictionaries;

  private int group = -1;
  private @Nullable Plain dictionary;
  private int pageStart;
  private int rowCount;

  /** If the page has NULLs, each row's index among its values, or -1. */
  private int @Nullable [] valueIndexes;

  /** Holds the page's values, unless they are in {@link #numbers}. */
  private @Nullable Plain values;

  private long[] numbers = new long[0];
  private boolean hasIds;
  private byte[] packedIds = new byte[0];
  private int packedStart;
  private int idWidth;

  /** The page's ids, if they are {@link #NOT_PACKED}. */
  private int[] ids = new int[0];

  FlatColumn(
      ParquetFile file, StructField column, RoaringBitmap requestedRows, ColumnBuffers buffers) {
    this.file = file;
    this.type = FlatType.of(column.dataType()).orElseThrow();
    this.nullable = file.getSchema().getType(column.name()).isRepetition(Type.Repetition.OPTIONAL);
    this.chunks = file.getChunks(column.name());
    this.groupStarts = file.getRowGroupStarts();
    this.buffers = buffers;
    this.pages = new ChunkPages(file, requestedRows, buffers);
    this.keepsDictionaries =
        requestedRows.getLongCardinality() * SPARSE_FACTOR < groupStarts[chunks.size()];
  }

  /** Whether every page of a chunk is in a form that this class reads. */
  @SuppressWarnings("deprecation") // Files in use still name PLAIN_DICTIONARY.
  static boolean canRead(ColumnChunkMetaData chunk) {
    EncodingStats used = chunk.getEncodingStats();
    return used != null
        && !used.usesV2Pages()
        && !chunk.isEncrypted()
        && chunk.getOffsetIndexReference() != null
        && (chunk.getEncodings().contains(Encoding.RLE)
            || chunk.getPrimitiveType().isRepetition(Type.Repetition.REQUIRED))
        && Set.of(
                Encoding.PLAIN,
                Encoding.PLAIN_DICTIONARY,
                Encoding.RLE_DICTIONARY,
                Encoding.DELTA_BINARY_PACKED)
            .containsAll(used.getDataEncodings());
  }

  /**
   * Reads the rows at ascending positions into a vector.
   *
   * @param selectedIndexes scratch space, as long as the positions
   */
  void read(int[] positions, int count, int[] selectedIndexes, WritableColumnVector output)
      throws IOException {
    for (int from = 0, to = 0; from < count; from = to) {
      if (positions[from] >= pageStart + rowCount) {
        seekToRow(positions[from]);
      }
      int start = pageStart;
      int found = Arrays.binarySearch(positions, from, count, start + rowCount);
      to = found < 0 ? -found - 1 : found;
      for (int i = from; i < to; i++) {
        selectedIndexes[i] = positions[i] - start;
      }
      if (valueIndexes == null) {
        copyValues(selectedIndexes, from, to, output);
      } else {
        copyAroundNulls(valueIndexes, selectedIndexes, from, to, output);
      }
    }
  }

  boolean hasVariableWidth() {
    return type == FlatType.BYTES;
  }

  /** How many of the first positions, all in one page, it takes to reach {@code maxBytes}. */
  int countFittingRows(int[] positions, int maxRows, int maxBytes) throws IOException {
    if (positions[0] >= pageStart + rowCount) {
      seekToRow(positions[0]);
    }
    int count = 0;
    for (long bytes = 0;
        count < maxRows && bytes <= maxBytes && positions[count] < pageStart + rowCount;
        count++) {
      bytes += getValueLength(positions[count] - pageStart);
    }
    return count;
  }

  private int getValueLength(int row) {
    int index = valueIndexes == null ? row : valueIndexes[row];
    if (index < 0) {
      return 0;
    }
    if (hasIds) {
      index =
          idWidth == NOT_PACKED
              ? ids[index]
              : (int) Bits.unpack(packedIds, packedStart, idWidth, index);
    }
    Plain source = requireNonNull(values);
    return Bits.getInt(source.bytes(), source.starts()[index]);
  }

  private void copyAroundNulls(
      int[] indexOfRow, int[] selectedIndexes, int from, int to, WritableColumnVector output) {
    int start = from;
    for (int i = from; i < to; i++) {
      selectedIndexes[i] = indexOfRow[selectedIndexes[i]];
      if (selectedIndexes[i] < 0) {
        copyValues(selectedIndexes, start, i, output);
        output.putNull(i);
        start = i + 1;
      }
    }
    copyValues(selectedIndexes, start, to, output);
  }

  /** Copies the values at the selected indexes of the page. */
  private void copyValues(int[] selectedIndexes, int from, int to, WritableColumnVector output) {
    if (hasIds && idWidth == NOT_PACKED) {
      for (int i = from; i < to; i++) {
        selectedIndexes[i] = ids[selectedIndexes[i]];
      }
    } else if (hasIds) {
      for (int i = from; i < to; i++) {
        selectedIndexes[i] = (int) Bits.unpack(packedIds, packedStart, idWidth, selectedIndexes[i]);
      }
    }
    if (values != null) {
      copyPlain(values, selectedIndexes, from, to, output);
    } else if (type == FlatType.LONG) {
      for (int i = from; i < to; i++) {
        output.putLong(i, numbers[selectedIndexes[i]]);
      }
    } else {
      for (int i = from; i < to; i++) {
        output.putInt(i, (int) numbers[selectedIndexes[i]]);
      }
    }
  }

  private void copyPlain(
      Plain source, int[] selectedIndexes, int from, int to, WritableColumnVector output) {
    byte[] bytes = source.bytes();
    int start = source.start();
    switch (type) {
      case INT -> {
        for (int i = from; i < to; i++) {
          output.putInt(i, Bits.getInt(bytes, start + selectedIndexes[i] * Integer.BYTES));
        }
      }
      case LONG -> {
        for (int i = from; i < to; i++) {
          output.putLong(i, Bits.getLong(bytes, start + selectedIndexes[i] * Long.BYTES));
        }
      }
      case FLOAT -> {
        for (int i = from; i < to; i++) {
          output.putFloat(
              i,
              Float.intBitsToFloat(Bits.getInt(bytes, start + selectedIndexes[i] * Float.BYTES)));
        }
      }
      case DOUBLE -> {
        for (int i = from; i < to; i++) {
          output.putDouble(
              i,
              Double.longBitsToDouble(
                  Bits.getLong(bytes, start + selectedIndexes[i] * Double.BYTES)));
        }
      }
      case BYTES -> {
        for (int i = from; i < to; i++) {
          int offset = source.starts()[selectedIndexes[i]];
          output.putByteArray(i, bytes, offset + Integer.BYTES, Bits.getInt(bytes, offset));
        }
      }
    }
  }

  private void seekToRow(int position) throws IOException {
    if (position >= groupStarts[group + 1]) {
      openChunkOf(position);
    }
    ChunkPages.Page page = pages.readPageAt(position);
    DataPageHeader header = page.header().getData_page_header();
    pageStart = pages.getFirstPosition();
    rowCount = header.getNum_values();

    int count = nullable ? readNulls(page.bytes()) : rowCount;
    Encoding encoding = Encoding.valueOf(header.getEncoding().name());
    hasIds = encoding.usesDictionary();
    if (count == 0) {
      return;
    }
    if (hasIds) {
      values = requireNonNull(dictionary);
      readIds(page.bytes(), count);
    } else if (encoding == Encoding.PLAIN) {
      values =
          readPlainValues(
              page.bytes(), buffers.getIntBuffer(type == FlatType.BYTES ? count : 0), count);
    } else {
      values = null;
      numbers = buffers.getLongBuffer(count);
      page.bytes().decodeDeltaBinaryPacked(numbers, count);
    }
  }

  private void openChunkOf(int position) throws IOException {
    while (position >= groupStarts[group + 1]) {
      group++;
    }
    ColumnChunkMetaData chunk = chunks.get(group);
    pages.openChunk(chunk, groupStarts[group], groupStarts[group + 1]);
    if (chunk.hasDictionaryPage()) {
      dictionary =
          keepsDictionaries
              ? FileCache.get(
                  new Dictionary(file.getFileId(), chunk.getStartingPos()), this::readDictionary)
              : readDictionary();
    }
  }

  private Plain readDictionary() throws IOException {
    ChunkPages.Page page = pages.readDictionaryPage();
    int count = page.header().getDictionary_page_header().getNum_values();
    return readPlainValues(page.bytes(), new int[type == FlatType.BYTES ? count : 0], count);
  }

  /** Reads the definition levels, and returns how many values there are. */
  private int readNulls(PageBytes bytes) {
    int length = bytes.readInt();
    int start = bytes.position();
    int count = rowCount;
    valueIndexes = null;
    if (!bytes.readAllOnes(rowCount)) {
      int[] levels = new int[rowCount];
      bytes.moveTo(start);
      bytes.decodeHybridRuns(1, levels, rowCount);
      count = 0;
      for (int row = 0; row < rowCount; row++) {
        levels[row] = levels[row] == 0 ? -1 : count++;
      }
      valueIndexes = levels;
    }
    bytes.moveTo(start + length);
    return count;
  }

  private void readIds(PageBytes bytes, int count) {
    idWidth = bytes.readByte();
    int start = bytes.position();
    long header = bytes.readVarint();
    if ((header & 1) == 1 && (header >>> 1) * 8 >= count) {
      packedIds = bytes.array();
      packedStart = bytes.position();
    } else {
      bytes.moveTo(start);
      ids = buffers.getIntBuffer(count);
      bytes.decodeHybridRuns(idWidth, ids, count);
      idWidth = NOT_PACKED;
    }
  }

  private Plain readPlainValues(PageBytes bytes, int[] starts, int count) {
    int start = bytes.position();
    if (type == FlatType.BYTES) {
      bytes.readStarts(starts, count);
    }
    return new Plain(bytes.array(), start, starts);
  }
}
