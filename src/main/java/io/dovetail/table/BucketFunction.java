package io.dovetail.table;

import com.google.common.primitives.Ints;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Murmur3HashFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/** Spark's shuffle hash of some fields of a row, without the cost of generating code for it. */
public final class BucketFunction implements Serializable {
  private static final int SEED = 42;

  private final DataType[] types;
  private final int[] fields;
  private final int buckets;

  public BucketFunction(StructType columns, List<Integer> fields, int buckets) {
    this.types =
        Arrays.stream(columns.fields()).map(StructField::dataType).toArray(DataType[]::new);
    this.fields = Ints.toArray(fields);
    this.buckets = buckets;
  }

  public int of(InternalRow row) {
    int hash = SEED;
    for (int i = 0; i < fields.length; i++) {
      if (row.isNullAt(fields[i])) {
        continue;
      }
      hash =
          types[i] instanceof LongType
              ? Murmur3_x86_32.hashLong(row.getLong(fields[i]), hash)
              : (int) Murmur3HashFunction.hash(row.get(fields[i], types[i]), types[i], hash);
    }
    // A division takes longer than the hash.
    return Integer.bitCount(buckets) == 1 ? hash & (buckets - 1) : Math.floorMod(hash, buckets);
  }
}
