package io.dovetail.parquet;

import com.google.common.io.Closer;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.Storage;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.RoaringBitmap;

/** Reads some columns of data files. One belongs to one task. */
public final class FileReader {
  private final Storage storage;
  private final StructType columns;
  private final Deque<Map<String, ColumnBuffers>> bufferPool = new ArrayDeque<>();

  public FileReader(Storage storage, StructType columns) {
    this.storage = storage;
    this.columns = PhysicalSchema.toStoredColumns(columns);
  }

  public StructType getColumns() {
    return columns;
  }

  /** The rows at the given positions, deleted or not, in order. */
  public FileBatches read(DataFile file, RoaringBitmap positions) throws IOException {
    return read(file, parquet -> positions);
  }

  /** Chooses rows with the help of a file's footer and indexes. */
  public interface Selector {
    RoaringBitmap select(ParquetFile file) throws IOException;
  }

  public FileBatches read(DataFile file, Selector selector) throws IOException {
    return new FileBatches(new ParquetFile(storage, file), selector, this);
  }

  /** Buffers by column name, which no other file gets until the borrower is closed. */
  Function<String, ColumnBuffers> acquireBuffers(Closer owner) {
    Map<String, ColumnBuffers> buffers =
        Objects.requireNonNullElseGet(bufferPool.poll(), HashMap::new);
    owner.register(() -> bufferPool.push(buffers));
    return column -> buffers.computeIfAbsent(column, name -> new ColumnBuffers());
  }

  public Storage getStorage() {
    return storage;
  }
}
