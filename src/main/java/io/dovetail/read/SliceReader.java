package io.dovetail.read;

import io.dovetail.compat.Scala;
import io.dovetail.index.KeyProbe;
import io.dovetail.index.Keys;
import io.dovetail.parquet.FileBatches;
import io.dovetail.parquet.FileReader;
import io.dovetail.parquet.ParquetFile;
import io.dovetail.parquet.SparkDecoder;
import io.dovetail.shim.ExecutionShims;
import io.dovetail.storage.DeletionVectors;
import io.dovetail.storage.Storage;
import io.dovetail.table.ColumnTable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.filter2.predicate.LogicalInverseRewriter;
import org.apache.parquet.filter2.statisticslevel.StatisticsFilter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexFilter;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFilters;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Scans slices: their live rows, less those that keys or statistics rule out. The filters still
 * have to be applied to the rows that come back.
 */
public final class SliceReader {

  private final Storage storage;
  private final FileReader rows;
  private final FileReader index;
  private final List<Filter> filters;

  public SliceReader(ColumnTable table, Storage storage, StructType columns, List<Filter> filters) {
    this.storage = storage;
    this.rows = new FileReader(storage, columns);
    this.index = new FileReader(storage, table.select(table.indexColumns()));
    this.filters = filters;
  }

  /** Empty if the key index shows that the slice has no row, and the file need not be opened. */
  public Optional<FileBatches> read(FileSlice slice) throws IOException {
    Keys keys = slice.keys();
    if (keys == null) {
      RoaringBitmap deleted = DeletionVectors.read(storage, slice.file());
      return Optional.of(
          rows.read(slice.file(), file -> RoaringBitmap.andNot(candidates(file, slice), deleted)));
    }
    RoaringBitmap found = new KeyProbe(index, slice.file()).findRows(keys, keys.getColumnCount());
    return found.isEmpty() ? Optional.empty() : Optional.of(rows.read(slice.file(), found));
  }

  private RoaringBitmap candidates(ParquetFile file, FileSlice slice) {
    Optional<FilterPredicate> predicate = predicate(file);
    RoaringBitmap candidates = new RoaringBitmap();
    int[] starts = file.getRowGroupStarts();
    for (int i = 0; i < file.getRowGroups().size(); i++) {
      BlockMetaData group = file.getRowGroups().get(i);
      if (group.getStartingPos() < slice.start() || group.getStartingPos() >= slice.end()) {
        continue;
      }
      if (predicate.isEmpty()) {
        candidates.add((long) starts[i], (long) starts[i + 1]);
      } else if (!StatisticsFilter.canDrop(predicate.get(), group.getColumns())) {
        RowRanges pages =
            ColumnIndexFilter.calculateRowRanges(
                FilterCompat.get(predicate.get()),
                file.getReader().getColumnIndexStore(i),
                group.getColumns().stream()
                    .map(ColumnChunkMetaData::getPath)
                    .collect(Collectors.toSet()),
                group.getRowCount());
        for (RowRanges.Range range : pages.getRanges()) {
          candidates.add(starts[i] + range.from, starts[i] + range.to + 1);
        }
      }
    }
    return candidates;
  }

  private Optional<FilterPredicate> predicate(ParquetFile file) {
    if (filters.isEmpty()) {
      return Optional.empty();
    }
    ParquetFilters translator =
        ExecutionShims.createParquetFilters(
            file.getSchema(), SparkDecoder.getRebaseSpec(file, storage.conf()));
    return filters.stream()
        .flatMap(filter -> Scala.optional(translator.createFilter(filter)).stream())
        .reduce(FilterApi::and)
        .map(LogicalInverseRewriter::rewrite);
  }
}
