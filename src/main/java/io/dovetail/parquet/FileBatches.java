package io.dovetail.parquet;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Preconditions;
import com.google.common.io.Closer;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.ReadErrors;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * The chosen rows of one file, a batch at a time. Flat columns are decoded at just those rows. The
 * rest go through Spark's reader, which skips rows if few are requested, and otherwise decodes them
 * all and has the gaps closed afterwards.
 */
public final class FileBatches implements Closeable {
  public static final int BATCH_ROWS = 4096;
  private static final int SPARSE_FACTOR = 8;

  private final Closer files = Closer.create();
  private final @Nullable FlatDecoder flatDecoder;
  private final @Nullable SparkDecoder sparkDecoder;
  private final BatchIterator decoded;
  private final PeekableIntIterator gaps;
  private final int[] positions;
  private final int[] kept;
  private final ColumnarBatch batch;
  private final DataFile dataFile;

  /** The rows at the start of {@link #positions}, of which the batch may hold only the first. */
  private int pendingRows;

  /** Takes over the open file, and closes it if it fails. */
  FileBatches(ParquetFile file, FileReader.Selector selector, FileReader owner) throws IOException {
    files.register(file);
    dataFile = file.getDataFile();
    try {
      RoaringBitmap requestedRows = selector.select(file);

      StructField[] columns =
          requestedRows.isEmpty() ? new StructField[0] : owner.getColumns().fields();
      Map<Boolean, List<StructField>> isFlat =
          Arrays.stream(columns)
              .collect(
                  Collectors.partitioningBy(
                      column -> FlatDecoder.canRead(file, column, owner.getStorage().conf())));
      List<StructField> flatColumns = requireNonNull(isFlat.get(true));
      List<StructField> otherColumns = requireNonNull(isFlat.get(false));
      int capacity = BatchSizes.getCapacity(file, otherColumns, owner.getStorage().conf());
      positions = new int[Math.max(1, Math.min(capacity, requestedRows.getCardinality()))];
      RoaringBitmap rows =
          otherColumns.isEmpty()
              ? requestedRows
              : selectRowsToDecode(file, requestedRows, DataTypes.createStructType(otherColumns));
      flatDecoder =
          flatColumns.isEmpty()
              ? null
              : new FlatDecoder(
                  file,
                  DataTypes.createStructType(flatColumns),
                  requestedRows,
                  positions.length,
                  owner.acquireBuffers(files));
      sparkDecoder =
          otherColumns.isEmpty()
              ? null
              : files.register(
                  SparkDecoder.open(
                      file,
                      DataTypes.createStructType(otherColumns),
                      rows,
                      positions.length,
                      owner.getStorage().conf()));
      decoded = rows.getBatchIterator();
      gaps =
          (sparkDecoder == null ? new RoaringBitmap() : RoaringBitmap.andNot(rows, requestedRows))
              .getIntIterator();
      kept = new int[sparkDecoder == null ? 0 : positions.length];
      batch = new ColumnarBatch(collectVectors(columns, flatColumns));
    } catch (IOException | RuntimeException e) {
      files.close();
      throw ReadErrors.attachPath(dataFile, e);
    }
  }

  private ColumnVector[] collectVectors(StructField[] columns, List<StructField> flatColumns) {
    ColumnVector[] vectors = new ColumnVector[columns.length];
    int flatSeen = 0;
    for (int i = 0; i < columns.length; i++) {
      boolean isFlat =
          flatSeen < flatColumns.size() && flatColumns.get(flatSeen).equals(columns[i]);
      vectors[i] =
          isFlat
              ? requireNonNull(flatDecoder).getVector(flatSeen++)
              : requireNonNull(sparkDecoder).resultBatch().column(i - flatSeen);
    }
    return vectors;
  }

  private static RoaringBitmap selectRowsToDecode(
      ParquetFile file, RoaringBitmap requestedRows, StructType columns) {
    boolean canSkip = SparkDecoder.canSkip(file, columns);
    int[] starts = file.getRowGroupStarts();
    RoaringBitmap rows = requestedRows.clone();
    for (int group = 0; group + 1 < starts.length; group++) {

      long count = requestedRows.rangeCardinality(starts[group], starts[group + 1]);
      if (count == 0) {
        continue;
      }
      long from = canSkip ? requestedRows.nextValue(starts[group]) : starts[group];
      long to =
          canSkip ? requestedRows.previousValue(starts[group + 1] - 1) + 1 : starts[group + 1];
      if (!canSkip || count * SPARSE_FACTOR > to - from) {
        rows.add(from, to);
      }
    }
    return rows;
  }

  /** Moves to the next batch, which has at least one row. */
  public boolean next() throws IOException {
    try {
      discardBatch();
      while (pendingRows == 0 && decoded.hasNext()) {
        pendingRows =
            sparkDecoder == null ? decoded.nextBatch(positions) : decodeWithSpark(sparkDecoder);
      }
      batch.setNumRows(
          flatDecoder == null || pendingRows == 0
              ? pendingRows
              : flatDecoder.read(positions, pendingRows));
      return pendingRows > 0;
    } catch (IOException | RuntimeException e) {
      throw ReadErrors.attachPath(dataFile, e);
    }
  }

  /** Moves the pending rows that did not fit in the last batch to the front. */
  private void discardBatch() {
    int discarded = batch.numRows();
    pendingRows -= discarded;
    System.arraycopy(positions, discarded, positions, 0, pendingRows);
    if (sparkDecoder != null && pendingRows > 0) {
      Arrays.setAll(kept, i -> discarded + i);
      keepRows(sparkDecoder.resultBatch(), pendingRows);
    }
  }

  private void keepRows(ColumnarBatch vectors, int rowCount) {
    for (int column = 0; column < vectors.numCols(); column++) {
      Vectors.retainRows((WritableColumnVector) vectors.column(column), kept, rowCount);
    }
  }

  private int decodeWithSpark(SparkDecoder decoder) throws IOException {
    Preconditions.checkState(
        decoder.nextBatch(),
        "File %s: expected %s rows, but the reader ended earlier",
        dataFile.uri(),
        dataFile.rows());
    ColumnarBatch vectors = decoder.resultBatch();
    int[] all = vectors.numRows() == positions.length ? positions : new int[vectors.numRows()];
    decoded.nextBatch(all);
    int count = 0;
    int gap = gaps.hasNext() ? gaps.peekNext() : -1;
    for (int i = 0; i < all.length; i++) {
      if (all[i] == gap) {
        gaps.next();
        gap = gaps.hasNext() ? gaps.peekNext() : -1;
      } else {
        positions[count] = all[i];
        kept[count++] = i;
      }
    }
    if (count < all.length) {
      keepRows(vectors, count);
    }
    return count;
  }

  /** Valid until the next call of {@link #next}. */
  public ColumnarBatch batch() {
    return batch;
  }

  /** The position in the file of a row of the batch. */
  public int getPosition(int row) {
    return positions[row];
  }

  @Override
  public void close() throws IOException {
    files.close();
  }
}
