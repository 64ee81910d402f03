package io.dovetail.read;

import io.dovetail.compat.Scala;
import io.dovetail.index.KeyProbe;
import io.dovetail.index.Keys;
import io.dovetail.parquet.FileReader;
import io.dovetail.parquet.FileRows;
import io.dovetail.storage.Address;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.Storage;
import io.dovetail.storage.TableFiles;
import io.dovetail.table.ColumnTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Pairs sorted source rows with the live rows of one bucket that have their keys. It takes the
 * source a chunk at a time, finds the chunk's keys in each file, and fetches only the rows found.
 */
public final class KeyMatches {
  private static final int CHUNK_ROWS = 1 << 16;
  private static final long CHUNK_BYTES = 16L << 20;

  private final int bucket;
  private final List<DataFile> files;
  private final Iterator<InternalRow> source;
  private final int[] keyFields;
  private final FileReader index;
  private final FileReader columns;

  /** The chunk: its rows, its distinct keys, and the first row of each key. */
  private final List<InternalRow> rows = new ArrayList<>();

  private final Keys keys;
  private final Keys probe;
  private final List<Integer> firstRows = new ArrayList<>();

  /** For each row that was found in the current file, the index of its key in the chunk. */
  private int[] keyIndexes = new int[0];

  private int file;
  private final OpenFile<FileRows> open = new OpenFile<>(TaskContext.get());
  private int hit;
  private int row;
  private int rowEnd;

  private final JoinedRow values = new JoinedRow();
  private final JoinedRow match = new JoinedRow();
  private final SpecificInternalRow address =
      new SpecificInternalRow(Scala.<DataType>seq(DataTypes.LongType));

  /**
   * Starts the search.
   *
   * @param source rows of the bucket in order of their first {@code keyWidth} fields
   */
  public KeyMatches(
      TableFiles table,
      int bucket,
      int keyWidth,
      StructType fetched,
      Iterator<InternalRow> source) {
    Storage storage = table.storage();
    this.bucket = bucket;
    this.files = table.getFiles(bucket);
    this.source = source;
    this.keyFields = IntStream.range(0, keyWidth).toArray();
    ColumnTable definition = table.table();
    this.index = new FileReader(storage, definition.select(definition.indexColumns()));
    this.columns = new FileReader(storage, fetched);
    StructType types = definition.select(definition.sortColumns().subList(0, keyWidth));
    this.keys = new Keys(types);
    this.probe = new Keys(types);
    this.file = files.size();
  }

  /** Moves to the next match of the chunk. */
  public boolean next() throws IOException {
    if (++row >= rowEnd && !nextStored()) {
      return false;
    }
    match.apply(values.withLeft(rows.get(row)), address);
    return true;
  }

  /** The source row, the fetched columns and the address. Valid until {@link #next}. */
  public InternalRow row() {
    return match;
  }

  /** The source rows that are being matched. */
  public List<InternalRow> chunk() {
    return rows;
  }

  /** The index in the chunk of this match's source row. */
  public int getSourceIndex() {
    return row;
  }

  public long address() {
    return address.getLong(0);
  }

  private boolean nextStored() throws IOException {
    FileRows stored = open.get();
    while (stored == null || !stored.next()) {
      open.close();
      if (++file >= files.size()) {
        return false;
      }
      search(files.get(file));
      stored = open.get();
    }
    int key = keyIndexes[hit++];
    row = firstRows.get(key);
    rowEnd = key + 1 < firstRows.size() ? firstRows.get(key + 1) : rows.size();
    values.withRight(stored.getRow());
    address.setLong(0, Address.of(bucket, file) + stored.getPosition());
    return true;
  }

  /** Takes more rows of the source. Returns false at its end. */
  public boolean nextChunk() {
    file = -1;
    rows.clear();
    keys.clear();
    firstRows.clear();
    long bytes = 0;
    while (rows.size() < CHUNK_ROWS && bytes < CHUNK_BYTES && source.hasNext()) {
      UnsafeRow next = (UnsafeRow) source.next();
      probe.clear();
      probe.add(next, keyFields);
      if (keys.size() == 0 || keys.compare(keys.size() - 1, probe, 0, keyFields.length) != 0) {
        keys.add(next, keyFields);
        firstRows.add(rows.size());
      }
      rows.add(next.copy());
      bytes += next.getSizeInBytes();
    }

    return !rows.isEmpty();
  }

  private void search(DataFile next) throws IOException {
    KeyProbe keyProbe = new KeyProbe(index, next);
    RoaringBitmap found = keyProbe.findRows(keys, keys.getColumnCount());
    keyIndexes = keyProbe.getKeyIndexes(found.toArray());
    hit = 0;
    if (!found.isEmpty()) {
      open.set(new FileRows(columns.read(next, found)));
    }
  }
}
