package io.dovetail.execution.scan;

import io.dovetail.parquet.PhysicalSchema;
import java.util.Arrays;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Recognizes a schema from which Spark has pruned nested fields. It optimizes a subquery before the
 * outer query, so a subquery's relation is pruned already when its scan is chosen.
 */
final class PrunedTypes {
  private PrunedTypes() {}

  /**
   * Whether {@code pruned} has all columns of {@code full}, each with some or all of its fields.
   */
  static boolean hasSameColumns(StructType pruned, StructType full) {
    return Arrays.equals(pruned.fieldNames(), full.fieldNames())
        && isPrunedFrom(
            PhysicalSchema.toStoredColumns(pruned), PhysicalSchema.toStoredColumns(full));
  }

  private static boolean isPrunedFrom(DataType pruned, DataType full) {
    if (pruned instanceof StructType struct && full instanceof StructType fullStruct) {
      return Arrays.stream(struct.fields()).allMatch(field -> containsField(fullStruct, field));
    }
    if (pruned instanceof ArrayType array && full instanceof ArrayType fullArray) {
      return isPrunedFrom(array.elementType(), fullArray.elementType());
    }
    if (pruned instanceof MapType map && full instanceof MapType fullMap) {
      return isPrunedFrom(map.keyType(), fullMap.keyType())
          && isPrunedFrom(map.valueType(), fullMap.valueType());
    }
    return pruned.equals(full);
  }

  private static boolean containsField(StructType struct, StructField pruned) {
    return struct.getFieldIndex(pruned.name()).isDefined()
        && isPrunedFrom(pruned.dataType(), struct.apply(pruned.name()).dataType());
  }
}
