package io.dovetail.parquet;

import static java.util.Objects.requireNonNull;

import io.dovetail.storage.FileCache;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import java.util.zip.CRC32;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Fetches single pages of one column chunk by its offset index. It reads ahead over the pages that
 * will be requested, and uses the same buffers for all of them.
 */
final class ChunkPages {

  /** A page's header, and its content after decompression. */
  record Page(PageHeader header, PageBytes bytes) {}

  private record Index(FileCache.FileId file, long chunkStart)
      implements FileCache.Key<OffsetIndex> {
    @Override
    public long bytes(OffsetIndex index) {
      return 24L * index.getPageCount();
    }
  }

  private final ParquetFile file;
  private final RoaringBitmap requestedRows;
  private final ColumnBuffers buffers;

  private final CRC32 checksum = new CRC32();
  private byte[] window = new byte[0];
  private int readAhead = ReadAhead.SHORT_BYTES;
  private long windowStart;
  private long windowEnd;

  private @Nullable ColumnChunkMetaData chunk;
  private @Nullable OffsetIndex index;
  private int groupStart;
  private int groupEnd;
  private int page;

  ChunkPages(ParquetFile file, RoaringBitmap requestedRows, ColumnBuffers buffers) {
    this.file = file;
    this.buffers = buffers;
    this.requestedRows = requestedRows;
  }

  /** Moves to the column's chunk in the row group that holds a range of positions. */
  void openChunk(ColumnChunkMetaData next, int start, int end) throws IOException {
    chunk = next;
    index =
        FileCache.get(
            new Index(file.getFileId(), next.getStartingPos()),
            () -> file.getReader().readOffsetIndex(next));
    if (readAhead == ReadAhead.SHORT_BYTES
        && next.getTotalSize() > readAhead
        && requestedRows.cardinalityExceeds(1)) {
      readAhead = file.getReadAhead().acquireLongRead();
    }
    groupStart = start;
    groupEnd = end;
    page = 0;
  }

  /** The chunk's dictionary page, in an array of its own. */
  Page readDictionaryPage() throws IOException {
    long start = requireNonNull(chunk).getStartingPos();
    long end = requireNonNull(index).getOffset(0);
    fillWindow(start, end);
    return decodePage(start, end, byte[]::new);
  }

  /** The page that holds a position, at or after the last one. It is valid until the next call. */
  Page readPageAt(int position) throws IOException {
    OffsetIndex pages = requireNonNull(index);
    while (getFirstPosition(page + 1) <= position) {
      page++;
    }
    long start = pages.getOffset(page);
    if (start < windowStart || getPageEnd(page) > windowEnd) {
      int last = page;

      for (int ahead = page + 1;
          ahead < pages.getPageCount() && getPageEnd(ahead) - start <= readAhead;
          ahead++) {
        last =
            requestedRows.intersects(getFirstPosition(ahead), getFirstPosition(ahead + 1))
                ? ahead
                : last;
      }
      fillWindow(start, getPageEnd(last));
    }
    return decodePage(start, getPageEnd(page), buffers::getPageBuffer);
  }

  /** The position of the first row of the last page fetched. */
  int getFirstPosition() {
    return getFirstPosition(page);
  }

  private int getFirstPosition(int number) {
    OffsetIndex pages = requireNonNull(index);
    return number == pages.getPageCount()
        ? groupEnd
        : groupStart + (int) pages.getFirstRowIndex(number);
  }

  private long getPageEnd(int number) {
    return requireNonNull(index).getOffset(number) + index.getCompressedPageSize(number);
  }

  private void fillWindow(long start, long end) throws IOException {
    int length = Math.toIntExact(end - start);
    if (window.length < length) {
      // A long window must not outlast the file's share of the memory for reading ahead.
      window =
          readAhead == ReadAhead.SHORT_BYTES
              ? buffers.getCompressedBuffer(length)
              : new byte[length + length / 8];
    }
    file.getStream().seek(start);
    file.getStream().readFully(window, 0, length);
    windowStart = start;
    windowEnd = end;
  }

  private Page decodePage(long start, long end, IntFunction<byte[]> allocator) throws IOException {
    ByteArrayInputStream in =
        new ByteArrayInputStream(window, (int) (start - windowStart), (int) (end - start));
    PageHeader header = Util.readPageHeader(in);
    int body = (int) (end - windowStart) - in.available();
    int length = header.getCompressed_page_size();
    checksum.reset();
    checksum.update(window, body, length);
    if (header.isSetCrc() && header.getCrc() != (int) checksum.getValue()) {
      throw new ParquetDecodingException(
          "A page of " + file.getInput() + " does not match its checksum");
    }
    int size = header.getUncompressed_page_size();
    byte[] content = allocator.apply(size + Bits.PADDING);
    file.getCodecs()
        .decompress(
            requireNonNull(chunk).getCodec(), ByteBuffer.wrap(window, body, length), content, size);
    return new Page(header, new PageBytes(content, size));
  }
}
