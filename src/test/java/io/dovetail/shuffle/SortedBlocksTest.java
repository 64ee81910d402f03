package io.dovetail.shuffle;

import static io.dovetail.compat.Scala.seq;
import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.compat.Expressions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InterpretedOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

class SortedBlocksTest {
  @Test
  void rowsComeInOrderDespiteNullsExtremesAndEqualPrefixes() throws IOException {
    StructType schema =
        new StructType().add("n", DataTypes.LongType).add("s", DataTypes.StringType);
    List<Expression> fields = Expressions.fields(schema, 0);
    UnsafeProjection pack = Expressions.projection(fields);
    Random random = new Random(1);
    Long[] numbers = {null, Long.MIN_VALUE, -1L, 0L, 7L, Long.MAX_VALUE};
    List<InternalRow> rows = new ArrayList<>();
    List<byte[]> blocks = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      Object[] values = {
        numbers[random.nextInt(6)],
        UTF8String.fromString("é shared prefix ".substring(i % 3) + random.nextInt(50))
      };
      UnsafeRow row = pack.apply(new GenericInternalRow(values)).copy();
      rows.add(row);
      blocks.add(
          ByteBuffer.allocate(8 + row.getSizeInBytes())
              .order(ByteOrder.nativeOrder())
              .putLong(row.getSizeInBytes())
              .put(row.getBytes())
              .array());
    }
    for (List<Expression> keys : List.of(fields, fields.subList(0, 1), fields.subList(1, 2))) {
      List<SortOrder> order = Expressions.ascending(keys);
      List<InternalRow> sorted = new ArrayList<>();
      SortedBlocks.sort(blocks.iterator(), schema, order)
          .forEachRemaining(row -> sorted.add(row.copy()));
      assertThat(sorted)
          .isSortedAccordingTo(new InterpretedOrdering(seq(order)))
          .containsExactlyInAnyOrderElementsOf(rows);
    }
  }
}
