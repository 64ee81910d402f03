package io.dovetail.index;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.dovetail.parquet.FileReader;
import io.dovetail.parquet.TestFiles;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

/** A probe of a sorted file finds the rows that a linear search finds. */
class KeyProbeTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "BIGINT, 1, 1",
    "BIGINT, 150000, 1",
    "BIGINT, 150000, 3",
    "STRING, 70000, 1",
    "STRING, 500, 40"
  })
  void findsTheLiveRowsOfEachKey(String type, int rowCount, int rowsPerKey) throws IOException {
    Random random = new Random(rowCount + rowsPerKey);
    StructType schema = StructType.fromDDL("k " + type);
    // The stored keys are the even numbers.
    IntUnaryOperator keyOfRow = row -> row / rowsPerKey * 2;
    List<InternalRow> rows =
        IntStream.range(0, rowCount)
            .mapToObj(row -> createKey(type, keyOfRow.applyAsInt(row)))
            .toList();
    Storage storage = TestFiles.createStorage(directory);
    DataFile file = TestFiles.writeFile(storage, schema, rows, 40_000, CompressionCodecName.SNAPPY);
    RoaringBitmap deleted =
        RoaringBitmap.bitmapOf(random.ints(rowCount / 10, 0, rowCount).toArray());

    for (int keyCount : new int[] {1, 50, 20_000}) {
      List<Integer> searchKeys =
          random
              .ints(keyCount, 0, 2 * rowCount / rowsPerKey + 3)
              .distinct()
              .sorted()
              .boxed()
              .toList();
      KeyProbe probe = new KeyProbe(new FileReader(storage, schema), file, deleted);
      for (List<Integer> chunk : Lists.partition(searchKeys, 2_048)) {
        Keys keys = new Keys(schema);
        chunk.forEach(key -> keys.add(createKey(type, key), new int[] {0}));
        Set<Integer> lookup = Set.copyOf(chunk);

        int[] positions = probe.findRows(keys, 1).toArray();

        assertThat(positions)
            .isEqualTo(
                IntStream.range(0, rowCount)
                    .filter(
                        row -> lookup.contains(keyOfRow.applyAsInt(row)) && !deleted.contains(row))
                    .toArray());
        assertThat(Arrays.stream(probe.getKeyIndexes(positions)).map(chunk::get).toArray())
            .isEqualTo(Arrays.stream(positions).map(keyOfRow).toArray());
      }
    }
  }

  private static InternalRow createKey(String type, int key) {
    Object value =
        type.equals("STRING")
            ? UTF8String.fromString("key-" + (10_000_000 + key))
            : (Object) (key - 1_000L);
    return new GenericInternalRow(new Object[] {value});
  }
}
