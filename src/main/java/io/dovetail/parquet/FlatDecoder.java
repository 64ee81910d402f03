package io.dovetail.parquet;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Decodes the flat columns of a file, for the positions that it is given batch by batch. */
final class FlatDecoder {
  private final FlatColumn[] columns;
  private final WritableColumnVector[] vectors;
  private final int[] selectedIndexes;

  /** The string and binary columns, if the file may have large values. */
  private final List<FlatColumn> measuredColumns;

  /**
   * Prepares to read columns for which {@link #canRead} holds.
   *
   * @param requested all that will be asked for
   * @param buffers by column name
   */
  FlatDecoder(
      ParquetFile file,
      StructType fields,
      RoaringBitmap requested,
      int batchRows,
      Function<String, ColumnBuffers> buffers) {
    columns =
        Arrays.stream(fields.fields())
            .map(field -> new FlatColumn(file, field, requested, buffers.apply(field.name())))
            .toArray(FlatColumn[]::new);
    vectors = OnHeapColumnVector.allocateColumns(batchRows, fields);
    selectedIndexes = new int[batchRows];
    measuredColumns =
        BatchSizes.hasSmallRows(file.getDataFile())
            ? List.of()
            : Arrays.stream(columns).filter(FlatColumn::hasVariableWidth).toList();
  }

  /** Whether the file holds the column's values just as Spark holds them in memory. */
  static boolean canRead(ParquetFile file, StructField column, Configuration conf) {
    Optional<FlatType> flat = FlatType.of(column.dataType());
    // The footers of some other writers do not say which version their pages have.
    if (flat.isEmpty()
        || !file.isFromParquetJava()
        || !file.getSchema().containsField(column.name())) {
      return false;
    }
    Type type = file.getSchema().getType(column.name());
    return type.isPrimitive()
        && !type.isRepetition(Type.Repetition.REPEATED)
        && type.asPrimitiveType().getPrimitiveTypeName() == flat.get().getPhysicalType()
        && needsNoConversion(type.getLogicalTypeAnnotation(), column.dataType())
        && (!(column.dataType() instanceof DatetimeType)
            || SparkDecoder.hasModernCalendar(file, conf))
        && file.getChunks(column.name()).stream().allMatch(FlatColumn::canRead);
  }

  private static boolean needsNoConversion(@Nullable LogicalTypeAnnotation stored, DataType type) {
    if (stored instanceof DecimalLogicalTypeAnnotation decimal) {
      return type instanceof DecimalType requested && requested.scale() == decimal.getScale();
    }
    if (stored instanceof TimestampLogicalTypeAnnotation timestamp) {
      return timestamp.getUnit() == LogicalTypeAnnotation.TimeUnit.MICROS;
    }
    return !(type instanceof DecimalType)
        && !(stored instanceof IntLogicalTypeAnnotation number && !number.isSigned());
  }

  ColumnVector getVector(int column) {
    return vectors[column];
  }

  /** Fills the vectors with as many of the first positions as fit, and returns their number. */
  int read(int[] positions, int maxRows) throws IOException {
    int count = maxRows;
    for (FlatColumn column : measuredColumns) {
      count =
          column.countFittingRows(
              positions, count, BatchSizes.MAX_BATCH_BYTES / measuredColumns.size());
    }
    for (int i = 0; i < columns.length; i++) {
      vectors[i].reset();
      columns[i].read(positions, count, selectedIndexes, vectors[i]);
    }
    return count;
  }
}
