package io.dovetail.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PackedValuesTest {
  private final Random random = new Random(7);

  @Test
  void roundTripsNumbersOfEveryWidth() {
    for (int width = 0; width <= Long.SIZE; width++) {
      long mask = width == Long.SIZE ? -1 : (1L << width) - 1;
      long base = random.nextLong();
      long[] values =
          random.longs(1 + random.nextInt(300)).map(value -> base + (value & mask)).toArray();
      if (width % 2 == 0) {
        Arrays.sort(values);
      }
      PackedNumbers packed = new PackedNumbers(values, values.length);
      assertThat(IntStream.range(0, values.length).mapToLong(packed::get).toArray())
          .containsExactly(values);
    }
  }

  @Test
  void packsDenseKeysInUnderTwoBytesEach() {
    long[] keys = LongStream.range(0, 500_000).filter(key -> random.nextInt(8) == 0).toArray();
    assertThat(new PackedNumbers(keys, keys.length).getSizeInBytes())
        .isLessThan(keys.length * 3L / 2);
  }

  @Test
  void preservesTheOrderOfPackedBytes() {
    byte[][] values =
        Stream.generate(this::text)
            .limit(500)
            .sorted(Arrays::compareUnsigned)
            .toArray(byte[][]::new);
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    int[] starts = new int[values.length + 1];
    for (int i = 0; i < values.length; i++) {
      all.writeBytes(values[i]);
      starts[i + 1] = all.size();
    }
    PackedBytes packed = new PackedBytes(all.toByteArray(), starts, values.length);
    for (int i = 0; i < values.length; i++) {
      for (byte[] other : List.of(values[i], text(), text(), new byte[0])) {
        assertThat(Integer.signum(packed.compare(i, other, 0, other.length)))
            .isEqualTo(Integer.signum(Arrays.compareUnsigned(values[i], other)));
      }
    }
  }

  private byte[] text() {
    byte[] text = new byte[random.nextInt(12)];
    for (int i = 0; i < text.length; i++) {
      text[i] = (byte) (i < 3 || random.nextBoolean() ? 200 : 0);
    }
    return text;
  }

  @Test
  void findsTheFirstOccurrenceOfEachKeyBelowTheLastValue() {
    PackedSearch found = new PackedSearch();
    for (int round = 0; round < 8 * Long.SIZE; round++) {
      int shift = round % Long.SIZE;
      long[] stored =
          random.longs(1 + random.nextInt(900)).map(value -> value >> shift).sorted().toArray();
      long[] searchKeys =
          random
              .ints(1 + random.nextInt(random.nextBoolean() ? 20 : 600), 0, stored.length)
              .mapToLong(index -> stored[index] + random.nextInt(3) - 1)
              .sorted()
              .toArray();
      int from = random.nextInt(searchKeys.length);
      List<Long> all = Arrays.stream(stored).boxed().toList();
      int end =
          found.search(
              new PackedNumbers(stored, stored.length), searchKeys, from, searchKeys.length);
      assertThat(end)
          .isEqualTo(
              from
                  + Arrays.stream(searchKeys, from, searchKeys.length)
                      .filter(value -> value < stored[stored.length - 1])
                      .count());
      assertThat(
              IntStream.range(0, found.size())
                  .mapToObj(i -> List.of(found.getKeyIndex(i), found.getStoredIndex(i))))
          .containsExactlyElementsOf(
              IntStream.range(from, end)
                  .mapToObj(index -> List.of(index, all.indexOf(searchKeys[index])))
                  .filter(pair -> pair.get(1) >= 0)
                  .toList());
    }
  }
}
