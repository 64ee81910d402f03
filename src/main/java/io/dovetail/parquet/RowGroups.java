package io.dovetail.parquet;

import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.apache.parquet.schema.MessageType;
import org.roaringbitmap.RoaringBitmap;

/** Reads, row group by row group, the pages that hold some rows of some columns. */
final class RowGroups {
  private final ParquetFile file;
  private final RoaringBitmap rows;
  private final int[] starts;
  private int group = -1;

  /** The rows may leave out part of a row group only if the file has a page index. */
  RowGroups(ParquetFile file, MessageType columns, RoaringBitmap rows) {
    this.file = file;
    this.rows = rows;
    this.starts = file.getRowGroupStarts();
    file.getReader().setRequestedSchema(columns);
  }

  PageReadStore next() throws IOException {
    do {
      group++;
    } while (!rows.intersects(getGroupStart(), getGroupEnd()));
    return file.getReader()
        .readFilteredRowGroup(group, createRanges(getGroupStart(), getGroupEnd()));
  }

  private int getGroupStart() {
    return starts[group];
  }

  private int getGroupEnd() {
    return starts[group + 1];
  }

  /** Parquet builds ranges only from pages, so each run of rows poses as a page. */
  private RowRanges createRanges(int start, int end) {
    IntStream.Builder edges = IntStream.builder();
    long from = rows.nextValue(start);
    while (from >= 0 && from < end) {
      long to = Math.min(end, rows.nextAbsentValue((int) from));
      edges.add((int) from - start).add((int) to - start);
      from = rows.nextValue((int) to);
    }
    int[] runs = edges.build().toArray();
    OffsetIndex pages =
        new OffsetIndex() {
          @Override
          public int getPageCount() {
            return runs.length;
          }

          @Override
          public long getFirstRowIndex(int page) {
            return runs[page];
          }

          @Override
          public long getOffset(int page) {
            throw new UnsupportedOperationException();
          }

          @Override
          public int getCompressedPageSize(int page) {
            throw new UnsupportedOperationException();
          }
        };
    return RowRanges.create(
        end - start, IntStream.range(0, runs.length / 2).map(run -> 2 * run).iterator(), pages);
  }
}
