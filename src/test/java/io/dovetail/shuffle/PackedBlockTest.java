package io.dovetail.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.junit.jupiter.api.Test;

class PackedBlockTest {
  private final Random random = new Random(3);

  @Test
  void wordsOfEveryWidthAndBytesOfAnyLengthComeBack() {
    for (int fields : new int[] {0, 1, 7, 70}) {
      PackedBlock sender = new PackedBlock(fields);
      PackedBlock receiver = new PackedBlock(fields);
      for (int width = 1; width <= Long.SIZE; width++) {
        ByteBuffer block = block(fields, 1 + random.nextInt(width), width);
        assertThat(receiver.unpack(sender.pack(block.array(), block.position())))
            .isEqualTo(Arrays.copyOf(block.array(), block.position()));
      }
    }
  }

  @Test
  void smallNumbersTakeOneByteEach() {
    ByteBuffer block = block(70, 60, Byte.SIZE);
    assertThat(new PackedBlock(70).pack(block.array(), block.position()))
        .hasSizeLessThan(block.position() / 5);
  }

  private ByteBuffer block(int fields, int rows, int width) {
    ByteBuffer block = ByteBuffer.allocate(1 << 16).order(ByteOrder.nativeOrder());
    int fixed = fields + UnsafeRow.calculateBitSetWidthInBytes(fields) / Long.BYTES;
    for (int row = 0; row < rows; row++) {
      int words = fixed + random.nextInt(4);
      block.putLong((long) words * Long.BYTES);
      random.longs(words).forEach(word -> block.putLong(word >> (Long.SIZE - width)));
    }
    return block;
  }
}
