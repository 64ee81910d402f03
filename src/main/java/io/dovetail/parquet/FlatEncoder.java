package io.dovetail.parquet;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a column of a {@link FlatType} a page at a time, which is several times faster than
 * Parquet's value-at-a-time writer. It holds the first pages back to choose a dictionary from all
 * of them, where Parquet gives up after one page of mostly distinct values.
 */
abstract sealed class FlatEncoder<P extends FlatEncoder.Page> implements ColumnEncoder
    permits NumberEncoder, BytesEncoder {
  private static final long MAX_BUFFERED_BYTES = 2L << 20;
  private static final int SAMPLE = 384;
  private static final double LOW_CARDINALITY_SHARE = 0.25;

  /** Up to a page of rows. Its values leave out the NULLs. */
  abstract static class Page {
    int rows;
    int values;
    final BitSet nulls = new BitSet();

    abstract long bytes();

    boolean isFull() {
      return rows == PAGE_ROWS;
    }

    void clear() {
      rows = 0;
      values = 0;
      nulls.clear();
    }
  }

  /** Values in one of Parquet's encodings. */
  record Encoded(Encoding encoding, BytesInput bytes) {}

  private final ColumnDescriptor column;
  private final ColumnChunkPageWriteStore store;
  private final PageWriter writer;
  private final int safeDictionaryBytes;
  private final List<P> bufferedPages = new ArrayList<>();
  private long bufferedPageBytes;
  private boolean chosen;
  private @Nullable ValueDictionary<P> dictionary;
  private int[] ids = new int[0];

  /** The page being filled. */
  private P page;

  FlatEncoder(MessageType schema, BytesInputCompressor compressor, P first) {
    this.column = schema.getColumns().get(0);
    this.store = ParquetOutput.createPageStore(compressor, schema);
    this.writer = store.getPageWriter(column);
    this.safeDictionaryBytes = Codecs.getMaxDictionaryBytes(compressor.getCodecName());
    this.page = first;
  }

  /** An empty page with the capacity of {@code full}. */
  abstract P allocatePage(P full);

  /** Empty if it is plain from the first page that a dictionary would not reduce the size. */
  abstract Optional<ValueDictionary<P>> createDictionary(P first, int safeBytes);

  abstract Encoded encodeWithoutDictionary(P page) throws IOException;

  /** Adds the minimum and the maximum of a page that has some. */
  abstract void updateBounds(P page, Statistics<?> statistics);

  /** The page for one more row. */
  final P getWritablePage() {
    if (page.isFull()) {
      flushPage();
    }
    return page;
  }

  private void flushPage() {
    try {
      chosen = chosen || (bufferedPages.isEmpty() && chooseFromFirstPage(page));
      if (chosen) {
        writePage(page, assignIds(page));
        page.clear();
        return;
      }
      bufferedPages.add(page);
      bufferedPageBytes += page.bytes();
      page = allocatePage(page);
      if (bufferedPageBytes >= MAX_BUFFERED_BYTES) {
        // More rows are to come, which will repeat the values further.
        writeBufferedPages(0.75, Double.POSITIVE_INFINITY);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public final long getBufferedBytes() {
    return writer.getMemSize()
        + bufferedPageBytes
        + page.bytes()
        + (dictionary == null ? 0 : dictionary.getSizeInBytes());
  }

  @Override
  public final void flushTo(ParquetFileWriter file) throws IOException {
    if (page.rows > 0 && chosen) {
      writePage(page, assignIds(page));
    } else if (!chosen) {
      bufferedPages.add(page);
      writeBufferedPages(0.5, 0.5);
    }
    if (dictionary != null) {
      writer.writeDictionaryPage(dictionary.toDictionaryPage());
    }
    store.flushToFileWriter(file);
  }

  /** Chooses the encoding from the first page, if that leaves no doubt. */
  private boolean chooseFromFirstPage(P first) {
    if (first.values < PAGE_ROWS / 2) {
      return false;
    }
    Optional<ValueDictionary<P>> fresh = createDictionary(first, safeDictionaryBytes);
    dictionary =
        fresh
            .filter(tried ->
                tried.assign(first, new int[first.values])
                    && tried.size() <= LOW_CARDINALITY_SHARE * first.values)
            .orElse(null);
    return fresh.isEmpty() || dictionary != null;
  }

  /**
   * Chooses the encoding, and writes the pages that were held back.
   *
   * @param maxDistinctShare the share of distinct values up to which a dictionary is used
   * @param maxEstimatedShare the same, for an estimate from the first page that saves the full
   *     count
   */
  private void writeBufferedPages(double maxDistinctShare, double maxEstimatedShare)
      throws IOException {
    long values = bufferedPages.stream().mapToLong(each -> each.values).sum();
    dictionary =
        values == 0
            ? null
            : createDictionary(bufferedPages.get(0), safeDictionaryBytes)
                .filter(fresh -> mayBenefit(fresh, maxEstimatedShare))
                .orElse(null);
    List<int[]> bufferedIds = new ArrayList<>();
    for (int i = 0; dictionary != null && i < bufferedPages.size(); i++) {
      bufferedIds.add(new int[bufferedPages.get(i).values]);
      boolean benefits =
          dictionary.assign(bufferedPages.get(i), bufferedIds.get(i))
              && dictionary.size() <= maxDistinctShare * values
              && (i > 0
                  || estimateDistinct(bufferedPages.get(0).values, dictionary.size(), values)
                      <= maxEstimatedShare * values);
      dictionary = benefits ? dictionary : null;
    }
    for (int i = 0; i < bufferedPages.size(); i++) {
      if (bufferedPages.get(i).rows > 0) {
        writePage(bufferedPages.get(i), dictionary == null ? null : bufferedIds.get(i));
      }
    }
    bufferedPages.clear();
    bufferedPageBytes = 0;
    chosen = true;
  }

  /** A small file has only one page, so there the estimate comes from its first values. */
  private boolean mayBenefit(ValueDictionary<P> fresh, double maxEstimatedShare) {
    P only = bufferedPages.get(0);
    return bufferedPages.size() > 1
        || only.values < 2 * SAMPLE
        || (fresh.assignFirst(only, SAMPLE, new int[SAMPLE])
            && estimateDistinct(SAMPLE, fresh.size(), only.values)
                <= maxEstimatedShare * only.values);
  }

  /** A sample of n from d equally common values has about n² / 2d repeats. */
  private static double estimateDistinct(int sampled, int distinct, long all) {
    if (distinct < 0.9 * sampled || sampled == 0) {
      return distinct;
    }
    double possible = 0.5 * sampled * sampled / Math.max(1, sampled - distinct);
    return -possible * Math.expm1(-all / possible);
  }

  /** Null if there is no dictionary, or if it is full. */
  private int @Nullable [] assignIds(P full) {
    if (ids.length < full.values) {
      ids = new int[PAGE_ROWS];
    }
    return dictionary != null && dictionary.assign(full, ids) ? ids : null;
  }

  private void writePage(P full, int @Nullable [] valueIds) throws IOException {
    Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
    statistics.incrementNumNulls(full.rows - full.values);
    if (full.values > 0) {
      updateBounds(full, statistics);
    }
    Encoded values =
        valueIds == null
            ? encodeWithoutDictionary(full)
            : encodeIds(valueIds, full.values, requireNonNull(dictionary).size());
    writer.writePage(
        BytesInput.concat(encodeDefinitionLevels(full, values.encoding()), values.bytes()),
        full.rows,
        full.rows,
        statistics,
        Encoding.RLE,
        Encoding.RLE,
        values.encoding());
  }

  private static Encoded encodeIds(int[] valueIds, int count, int dictionarySize) {
    int width = Math.max(1, BytesUtils.getWidthFromMaxInt(dictionarySize - 1));
    return new Encoded(
        Encoding.RLE_DICTIONARY,
        BytesInput.concat(
            BytesInput.from(new byte[] {(byte) width}), encodeRun(valueIds, count, width)));
  }

  /**
   * Under a repeated run Spark may read no values at the start of a range of rows, after which its
   * delta decoder returns wrong ones. Under a packed run it reads them one by one.
   */
  private static BytesInput encodeDefinitionLevels(Page page, Encoding values) {
    BytesInput run;
    if (page.nulls.isEmpty() && values == Encoding.DELTA_BINARY_PACKED) {
      byte[] ones = new byte[(page.rows + 7) / 8];
      Arrays.fill(ones, (byte) -1);
      run = encodePackedRun(ones, page.rows);
    } else if (page.nulls.isEmpty()) {
      run = encodeRepeatedRun(1, page.rows, 1);
    } else {
      int[] levels = new int[page.rows];
      Arrays.setAll(levels, row -> page.nulls.get(row) ? 0 : 1);
      run = encodeRun(levels, page.rows, 1);
    }
    return BytesInput.concat(BytesInput.fromInt((int) run.size()), run);
  }

  /** One run of Parquet's hybrid encoding, so that a reader can reach any value directly. */
  private static BytesInput encodeRun(int[] values, int count, int width) {
    int same = 1;
    while (same < count && values[same] == values[0]) {
      same++;
    }
    if (same >= count) {
      return count == 0 ? BytesInput.empty() : encodeRepeatedRun(values[0], count, width);
    }
    return encodePackedRun(Bits.pack(values, count, width), count);
  }

  private static BytesInput encodePackedRun(byte[] bits, int count) {
    return BytesInput.concat(
        BytesInput.fromUnsignedVarInt((count + 7) / 8 * 2 + 1), BytesInput.from(bits));
  }

  private static BytesInput encodeRepeatedRun(int value, int count, int width) {
    return BytesInput.concat(
        BytesInput.fromUnsignedVarInt(count << 1),
        BytesInput.from(BytesUtils.intToBytes(value), 0, (width + 7) / 8));
  }
}
