package io.dovetail.parquet;

import java.util.Arrays;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Maps a table's logical columns to those of its data files. */
public final class PhysicalSchema {
  private PhysicalSchema() {}

  /** The columns as a Parquet file holds them: nullable, and without defaults or comments. */
  public static StructType toStoredColumns(StructType columns) {
    return new StructType(
        Arrays.stream(columns.fields())
            .map(field ->
                new StructField(
                    field.name(),
                    field.dataType().asNullable(),
                    /* nullable= */ true,
                    Metadata.empty()))
            .toArray(StructField[]::new));
  }
}
