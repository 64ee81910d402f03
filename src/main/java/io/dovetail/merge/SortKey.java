package io.dovetail.merge;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The columns of a batch by which its rows ascend, NULL first.
 *
 * @param fields their positions in the batch
 */
public record SortKey(StructType types, List<Integer> fields) implements Serializable {
  public static SortKey of(StructType schema, List<Integer> fields) {
    return new SortKey(
        new StructType(fields.stream().map(schema::apply).toArray(StructField[]::new)),
        List.copyOf(fields));
  }
}
