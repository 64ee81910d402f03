package io.dovetail.merge;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Merges, joins and ranges of random sorted streams equal their definitions on lists. */
class SortedStreamsTest {
  private static final StructType SCHEMA = StructType.fromDDL("k BIGINT, s STRING, id INT");
  private static final int ROUNDS = 40;

  private final Random random = new Random(1);
  private int nextId;

  private record TestRow(Long number, String text, int id) {}

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void mergesStreamsInKeyOrder(int keyWidth) {
    for (int round = 0; round < ROUNDS; round++) {
      List<List<TestRow>> sources =
          Stream.generate(this::generateRows).limit(random.nextInt(7)).toList();
      BatchStream merged =
          SortedMerger.of(
              sources.stream().map(this::toStream).toList(), SCHEMA, createKey(keyWidth));

      List<TestRow> actual = readRows(merged);

      assertThat(actual).isSortedAccordingTo(getOrder(keyWidth));
      assertThat(actual.stream().sorted(Comparator.comparingInt(TestRow::id)).toList())
          .isEqualTo(
              sources.stream()
                  .flatMap(List::stream)
                  .sorted(Comparator.comparingInt(TestRow::id))
                  .toList());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void joinsEachPairOfEqualNonNullKeys(int keyWidth) {
    for (int round = 0; round < ROUNDS; round++) {
      List<TestRow> streamed = generateRows();
      List<TestRow> buffered = generateRows();
      List<List<Integer>> expected = new ArrayList<>();
      for (TestRow left : streamed) {
        buffered.stream()
            .filter(right -> left.number() != null && getOrder(keyWidth).compare(left, right) == 0)
            .forEach(right -> expected.add(List.of(left.id(), right.id())));
      }

      BatchStream joined =
          new SortedJoiner(
              new SortedJoiner.Side(toStream(streamed), SCHEMA, createKey(keyWidth)),
              new SortedJoiner.Side(toStream(buffered), SCHEMA, createKey(keyWidth)));

      List<List<Integer>> actual = new ArrayList<>();
      while (joined.next()) {
        joined
            .batch()
            .rowIterator()
            .forEachRemaining(
                row -> actual.add(List.of(row.getInt(2), row.getInt(SCHEMA.size() + 2))));
      }
      assertThat(actual).isEqualTo(expected);
    }
  }

  @Test
  void keepsTheRowsOfAHalfOpenRange() {
    for (int round = 0; round < ROUNDS; round++) {
      List<TestRow> rows = generateRows();
      long lower = random.nextInt(40) - 20;
      long upper = lower + random.nextInt(30);

      BatchStream range =
          new RangeBatches(
              toStream(rows),
              SCHEMA,
              createKey(1),
              new GenericInternalRow(new Object[] {lower}),
              new GenericInternalRow(new Object[] {upper}));

      assertThat(readRows(range))
          .isEqualTo(
              rows.stream()
                  .filter(
                      row -> row.number() != null && row.number() >= lower && row.number() < upper)
                  .toList());
    }
  }

  private static SortKey createKey(int keyWidth) {
    return SortKey.of(SCHEMA, List.of(0, 1).subList(0, keyWidth));
  }

  private static Comparator<TestRow> getOrder(int keyWidth) {
    Comparator<TestRow> order =
        Comparator.comparing(TestRow::number, Comparator.nullsFirst(Comparator.naturalOrder()));
    return keyWidth == 1 ? order : order.thenComparing(TestRow::text);
  }

  private List<TestRow> generateRows() {
    int keyRange = 1 + random.nextInt(60);
    return Stream.generate(
            () -> new TestRow(generateNumber(keyRange), "s" + random.nextInt(3), nextId++))
        .limit(random.nextInt(400))
        .sorted(getOrder(2))
        .toList();
  }

  /** A NULL has the same sort prefix as the minimum BIGINT. */
  private Long generateNumber(int keyRange) {
    Long[] extremes = {null, Long.MIN_VALUE, Long.MAX_VALUE};
    return random.nextInt(10) == 0
        ? extremes[random.nextInt(3)]
        : Long.valueOf(random.nextInt(keyRange) - 20);
  }

  private BatchStream toStream(List<TestRow> rows) {
    List<ColumnarBatch> batches = new ArrayList<>();
    for (List<TestRow> part : Lists.partition(rows, 1 + random.nextInt(50))) {
      OnHeapColumnVector[] vectors = OnHeapColumnVector.allocateColumns(part.size(), SCHEMA);
      RowToColumnConverter converter = new RowToColumnConverter(SCHEMA);
      for (TestRow row : part) {
        converter.convert(
            new GenericInternalRow(
                new Object[] {row.number(), UTF8String.fromString(row.text()), row.id()}),
            vectors);
      }
      batches.add(new ColumnarBatch(vectors, part.size()));
    }
    return BatchStream.of(batches.iterator());
  }

  private static List<TestRow> readRows(BatchStream stream) {
    List<TestRow> rows = new ArrayList<>();
    while (stream.next()) {
      stream
          .batch()
          .rowIterator()
          .forEachRemaining(row ->
              rows.add(
                  new TestRow(
                      row.isNullAt(0) ? null : row.getLong(0), row.getString(1), row.getInt(2))));
    }
    return rows;
  }
}
