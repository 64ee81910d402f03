package io.dovetail.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.dovetail.storage.DataFile;
import io.dovetail.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Random columns that our encoders write are read back by our decoders and by Spark's. */
class RoundTripTest {
  private static final StructType SCHEMA =
      StructType.fromDDL(
          "i INT, l BIGINT, f FLOAT, d DOUBLE, m DECIMAL(12,2), s STRING, b BOOLEAN");
  private static final CompressionCodecName[] CODECS = {
    CompressionCodecName.UNCOMPRESSED,
    CompressionCodecName.SNAPPY,
    CompressionCodecName.ZSTD,
    CompressionCodecName.LZ4_RAW
  };

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
  void readsTheRequestedRows(int seed) throws IOException {
    Random random = new Random(seed);
    List<InternalRow> rows = generateRows(random, 1 + random.nextInt(seed < 4 ? 300 : 30_000));
    Storage storage = TestFiles.createStorage(directory);
    DataFile file =
        TestFiles.writeFile(
            storage, SCHEMA, rows, 100 + random.nextInt(25_000), CODECS[seed % CODECS.length]);
    UnsafeProjection toUnsafe = UnsafeProjection.create(SCHEMA);
    List<UnsafeRow> expected = rows.stream().map(row -> toUnsafe.apply(row).copy()).toList();

    for (int stride : new int[] {1, 3, 2_000}) {
      RoaringBitmap positions = new RoaringBitmap();
      IntStream.range(0, rows.size())
          .filter(row -> random.nextInt(stride) == 0)
          .forEach(positions::add);
      List<UnsafeRow> actual = new ArrayList<>();
      try (FileRows reader = new FileRows(new FileReader(storage, SCHEMA).read(file, positions))) {
        while (reader.next()) {
          actual.add(toUnsafe.apply(reader.getRow()).copy());
        }
      }
      assertThat(actual).isEqualTo(positions.stream().mapToObj(expected::get).toList());
    }

    List<UnsafeRow> fromSpark = new ArrayList<>();
    RoaringBitmap allRows = RoaringBitmap.bitmapOfRange(0, rows.size());
    try (ParquetFile parquet = new ParquetFile(storage, file);
        SparkDecoder decoder =
            SparkDecoder.open(parquet, SCHEMA, allRows, FileBatches.BATCH_ROWS, storage.conf())) {
      ColumnarBatch batch = decoder.resultBatch();
      while (decoder.nextBatch()) {
        batch.rowIterator().forEachRemaining(row -> fromSpark.add(toUnsafe.apply(row).copy()));
      }
    }
    assertThat(fromSpark).isEqualTo(expected);
  }

  private static List<InternalRow> generateRows(Random random, int rowCount) {
    List<LongFunction<Object>> converters =
        List.of(
            value -> (int) value,
            value -> value,
            value -> (float) value,
            value -> value / 8.0,
            value -> Decimal.apply(value % 1_000_000_000_000L, 12, 2),
            value -> UTF8String.fromString(value == 0 ? "" : "é" + value),
            value -> value % 3 == 0);
    Object[][] values = new Object[rowCount][SCHEMA.size()];
    for (int field = 0; field < SCHEMA.size(); field++) {
      // The distributions select the dictionary, delta and plain encodings.
      int distribution = random.nextInt(5);
      int nullPercent = new int[] {0, 0, 0, 20, 100}[random.nextInt(5)];
      for (int row = 0; row < rowCount; row++) {
        long value =
            switch (distribution) {
              case 0 -> random.nextInt(20) - 10;
              case 1 -> 3L * row;
              case 2 -> random.nextInt(1 << 18);
              case 3 -> row < rowCount / 2 ? 7 : random.nextLong();
              default -> random.nextLong();
            };
        values[row][field] =
            random.nextInt(100) < nullPercent ? null : converters.get(field).apply(value);
      }
    }
    return Arrays.stream(values).<InternalRow>map(GenericInternalRow::new).toList();
  }
}
