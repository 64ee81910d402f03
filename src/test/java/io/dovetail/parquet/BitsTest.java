package io.dovetail.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BitsTest {
  @Test
  void packedValuesReadBackAtEveryWidth() {
    Random random = new Random(1);
    for (int width = 1; width < Integer.SIZE; width++) {
      int[] values =
          random
              .longs(1 + random.nextInt(100), 0, 1L << width)
              .mapToInt(Math::toIntExact)
              .toArray();
      byte[] packed = Bits.pack(values, values.length, width);
      assertThat(packed).hasSize((values.length + 7) / 8 * width);
      byte[] padded = Arrays.copyOf(packed, packed.length + Bits.PADDING);
      for (int i = 0; i < values.length; i++) {
        assertThat(Bits.unpack(padded, 0, width, i)).isEqualTo(values[i]);
      }
    }
  }
}
