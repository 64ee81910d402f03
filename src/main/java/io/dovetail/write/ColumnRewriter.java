package io.dovetail.write;

import com.google.common.base.Preconditions;
import com.google.common.primitives.Ints;
import io.dovetail.parquet.ColumnEncoder;
import io.dovetail.parquet.FileBatches;
import io.dovetail.parquet.FileReader;
import io.dovetail.parquet.ParquetFile;
import io.dovetail.parquet.RowChunk;
import io.dovetail.parquet.SparkEncoder;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.Storage;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Updates a file by making a copy in which only the assigned columns are encoded again. The other
 * column chunks are copied byte for byte. Rows keep their positions, so the layout and the deletion
 * vector still fit.
 */
final class ColumnRewriter {
  private final ParquetFile source;
  private final FileBatches stored;
  private final StructType assigned;
  private final MessageType schema;
  private final DataFileWriter copy;
  private final int[] groupStarts;
  private final ColumnEncoder[] encoders;

  /** The next row to encode, and its row group. */
  private int position;

  private int group;

  /** The positions of the batch of old values. */
  private int batchStart;

  private int batchEnd;

  private ColumnRewriter(
      ParquetFile source, FileBatches stored, StructType assigned, int bucket, TaskOutput output)
      throws IOException {
    this.source = source;
    this.stored = stored;
    this.assigned = assigned;
    schema = schemaAfter(source.getSchema(), assigned);
    copy = output.create(bucket, schema);
    groupStarts = source.getRowGroupStarts();
    encoders =
        Arrays.stream(assigned.fields())
            .map(copy.getParquetOutput()::createEncoder)
            .toArray(ColumnEncoder[]::new);
  }

  /**
   * Chunks whose dates are in the old calendar cannot share a footer with new ones. A row group
   * that earlier rewrites have made very large might not fit in memory.
   */
  static boolean canRewrite(Storage storage, DataFile file) throws IOException {
    try (ParquetFile parquet = new ParquetFile(storage, file)) {
      return parquet.getFooter().getFileMetaData().getKeyValueMetaData().keySet().stream()
              .noneMatch(key -> key.startsWith("org.apache.spark.legacy"))
          && parquet.getRowGroups().stream()
              .allMatch(
                  group -> group.getCompressedSize() <= 4 * RollingFileWriter.ROW_GROUP_BYTES);
    }
  }

  /**
   * Takes the file's changes for as long as their row group fits in memory, and returns the copy.
   * The rows after that keep their old values.
   *
   * @param assigned the table's column for each new value
   */
  static DataFileWriter rewrite(
      DataFile file, FileChanges changes, List<Integer> assigned, TaskOutput output)
      throws IOException {
    Storage storage = output.getContext().storage();
    FileReader oldValues = new FileReader(storage, output.getContext().table().select(assigned));

    try (ParquetFile source = new ParquetFile(storage, file);
        FileBatches stored = oldValues.read(file, RoaringBitmap.bitmapOfRange(0, file.rows()))) {
      ColumnRewriter rewriter =
          new ColumnRewriter(source, stored, oldValues.getColumns(), file.bucket(), output);
      long rowGroupBytes = output.getContext().options().rowGroupBytes();
      int maxChangeBytes = 0;
      while (rewriter.hasCapacity(rowGroupBytes) && changes.nextChunk()) {
        maxChangeBytes = Math.max(maxChangeBytes, changes.chunk().getMaxRowBytes());
        rewriter.apply(changes);
      }
      rewriter.keepUpTo(Math.toIntExact(file.rows()));
      rewriter.copy.recordRowSize(
          file.maxRowBytes() == DataFile.UNKNOWN_SIZE
              ? DataFile.UNKNOWN_SIZE
              : Ints.saturatedCast((long) file.maxRowBytes() + maxChangeBytes));
      return rewriter.copy;
    }
  }

  /** A row group cannot be cut short here, however much longer its new values are than the old. */
  private boolean hasCapacity(long rowGroupBytes) {
    return group < source.getRowGroups().size()
        && Arrays.stream(encoders).mapToLong(ColumnEncoder::getBufferedBytes).sum()
            <= Math.min(source.getRowGroups().get(group).getCompressedSize(), rowGroupBytes)
                + 2 * rowGroupBytes;
  }

  private void apply(FileChanges changes) throws IOException {
    RowChunk chunk = changes.chunk();
    for (int from = 0, to = 0; from < chunk.size(); from = to) {
      Preconditions.checkState(
          changes.position(from) >= position,
          "Changes are not sorted by position: %s follows %s",
          changes.position(from),
          position);
      keepUpTo(changes.position(from));
      to = from + Math.min(changes.endOfRun(from) - from, groupStarts[group + 1] - position);
      for (int i = 0; i < encoders.length; i++) {
        encoders[i].write(chunk, i, from, to);
      }
      moveTo(position + to - from);
    }
  }

  /** Encodes the old values of the rows before a position. */
  private void keepUpTo(int end) throws IOException {
    while (position < end) {
      while (batchEnd <= position) {
        Preconditions.checkState(
            stored.next(), "File %s: expected %s rows, read %s", source.getInput(), end, batchEnd);
        batchStart = batchEnd;
        batchEnd += stored.batch().numRows();
      }
      int to = Math.min(Math.min(end, batchEnd), groupStarts[group + 1]);
      for (int i = 0; i < encoders.length; i++) {
        encoders[i].write(stored.batch().column(i), position - batchStart, to - batchStart);
      }
      moveTo(to);
    }
  }

  private void moveTo(int next) throws IOException {
    position = next;
    if (position == groupStarts[group + 1]) {
      writeGroup(source.getRowGroups().get(group++));
      if (group < source.getRowGroups().size()) {
        Arrays.setAll(encoders, i -> copy.getParquetOutput().createEncoder(assigned.apply(i)));
      }
    }
  }

  /** Assigned columns keep their ordinals; any that the file predates go at the end. */
  private static MessageType schemaAfter(MessageType before, StructType assigned) {
    Map<String, Type> columns = new LinkedHashMap<>();
    Stream.concat(
            before.getFields().stream(),
            SparkEncoder.toParquetSchema(assigned).getFields().stream())
        .forEach(column -> columns.put(column.getName(), column));
    return new MessageType(before.getName(), List.copyOf(columns.values()));
  }

  private void writeGroup(BlockMetaData rows) throws IOException {
    ParquetFileWriter out = copy.getParquetOutput().getWriter();
    List<String> encoded = List.of(assigned.fieldNames());
    out.startBlock(rows.getRowCount());
    for (Type column : schema.getFields()) {
      if (encoded.contains(column.getName())) {
        encoders[encoded.indexOf(column.getName())].flushTo(out);
        continue;
      }
      for (ColumnChunkMetaData chunk : rows.getColumns()) {
        String[] path = chunk.getPath().toArray();
        if (path[0].equals(column.getName())) {
          out.appendColumnChunk(
              schema.getColumnDescription(path),
              source.getStream(),
              chunk,
              /* bloomFilter= */ null,
              source.getReader().readColumnIndex(chunk),
              source.getReader().readOffsetIndex(chunk));
        }
      }
    }
    out.endBlock();
  }
}
