package io.dovetail.execution.join;

import io.dovetail.parquet.FileBatches;
import io.dovetail.parquet.FileReader;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.TableFiles;
import io.dovetail.table.ColumnTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.roaringbitmap.RoaringBitmap;

/**
 * Samples a column table's keys without a job. Hashing has made any bucket a fair sample, and its
 * files are sorted, so evenly spaced rows of one bucket do.
 *
 * @param width the number of sort columns to read
 */
record BucketSample(TableFiles files, int width) implements KeyRanges.Sampler {
  @Override
  public List<InternalRow> sample(int size) throws IOException {
    List<DataFile> bucket =
        files.fileGroups().values().stream()
            .max(Comparator.comparingLong(BucketSample::rows))
            .orElse(List.of());
    ColumnTable table = files.table();
    FileReader reader =
        new FileReader(files.storage(), table.select(table.sortColumns().subList(0, width)));
    UnsafeProjection copy = UnsafeProjection.create(reader.getColumns());
    long step = Math.max(1, rows(bucket) / size);
    List<InternalRow> keys = new ArrayList<>();
    for (DataFile file : bucket) {
      RoaringBitmap positions = new RoaringBitmap();
      for (long position = step / 2; position < file.rows(); position += step) {
        positions.add((int) position);
      }
      try (FileBatches batches = reader.read(file, positions)) {
        while (batches.next()) {
          batches.batch().rowIterator().forEachRemaining(key -> keys.add(copy.apply(key).copy()));
        }
      }
    }
    return keys;
  }

  private static long rows(List<DataFile> bucket) {
    return bucket.stream().mapToLong(DataFile::rows).sum();
  }
}
