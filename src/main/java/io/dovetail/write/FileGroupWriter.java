package io.dovetail.write;

import com.google.common.base.Preconditions;
import com.google.common.primitives.Ints;
import io.dovetail.index.Keys;
import io.dovetail.parquet.FileReader;
import io.dovetail.parquet.RowChunk;
import io.dovetail.storage.Address;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DataErrors;
import io.dovetail.write.ChangeRows.OnKey;
import io.dovetail.write.WriteResult.Count;
import java.io.IOException;
import java.util.BitSet;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;

/**
 * Applies the changes of one file group: looks up keys, marks stored rows and writes new ones. It
 * does each for a chunk of changes at a time, and so stays within one file or column for a while.
 */
final class FileGroupWriter {

  private final ChangeWriter writer;
  private final MergeFunction mergeFunction;
  private final ColumnTable table;
  private final int fileGroup;
  private final OnKey onKey;
  private final StoredFile[] files;

  private final int[] indexFields;
  private final int keyWidth;

  /** The changes that are yet to be applied: their rows, operations and keys. */
  private final RowChunk chunk = new RowChunk();

  private final RowOperation[] operations = new RowOperation[RowChunk.MAX_ROWS];
  private Keys keys;
  private Keys previousKeys;

  FileGroupWriter(ChangeWriter writer, int fileGroup, OnKey onKey) throws IOException {
    this.writer = writer;
    this.table = writer.getContext().table();
    this.mergeFunction = MergeFunction.of(table);
    this.fileGroup = fileGroup;
    this.onKey = onKey;
    writer.startFileGroup(fileGroup, Math.max(fileGroup, 0));
    StructType indexed = table.select(table.indexColumns());
    FileReader index = new FileReader(writer.getContext().storage(), indexed);
    files =
        writer.getContext().files().getFiles(fileGroup).stream()
            .map(file -> new StoredFile(file, writer, index))
            .toArray(StoredFile[]::new);

    indexFields = Ints.toArray(table.indexColumns());
    keyWidth = table.sortColumns().size();
    keys = new Keys(indexed);
    previousKeys = new Keys(indexed);
  }

  int getFileGroup() {
    return fileGroup;
  }

  void deleteRow(long address) {
    if (files[Address.getFileIndex(address)].mark(Address.getPosition(address))) {
      writer.addCount(Count.DELETED, 1);
    }
  }

  void addChange(UnsafeRow row, RowOperation operation) throws IOException {
    operations[chunk.size()] = operation;
    chunk.add(row);
    keys.add(row, indexFields);
    if (chunk.isFull()) {
      applyChunk();
    }
  }

  private void applyChunk() throws IOException {
    checkOrder();
    int[] stored = new int[chunk.size()];
    BitSet unwritten = onKey.probesIndex() ? markStored(stored) : new BitSet();
    countChanges(stored, unwritten);
    if (!unwritten.isEmpty()) {
      chunk.remove(unwritten);
    }
    writer.insertRows(chunk);
    chunk.clear();
    Keys reusable = previousKeys;
    previousKeys = keys;
    keys = reusable;
    keys.clear();
  }

  private void checkOrder() {
    for (int i = previousKeys.size() == 0 ? 1 : 0; i < keys.size(); i++) {
      int order =
          i == 0
              ? keys.compare(0, previousKeys, previousKeys.size() - 1, keyWidth)
              : keys.compare(i, keys, i - 1, keyWidth);
      Preconditions.checkState(order >= 0, "File group %s: rows are not sorted by key", fileGroup);
      if (order == 0 && operations[i] != RowOperation.DELETE_BY_KEY && onKey.probesIndex()) {
        throw duplicateKey(chunk.getRow(i));
      }
    }
  }

  /**
   * Marks the stored rows that have the chunk's keys.
   *
   * @param stored takes their number for each key
   * @return the changes that a stored row supersedes
   */
  private BitSet markStored(int[] stored) throws IOException {
    BitSet superseded = new BitSet();
    for (StoredFile file : files) {
      file.find(keys, keyWidth, stored);
      if (indexFields.length > keyWidth) {
        file.addSupersededKeys(keys, mergeFunction, superseded);
      }
    }
    for (StoredFile file : files) {
      file.markFound(superseded);
    }
    return superseded;
  }

  /**
   * Counts the changes that are not superseded, and adds the deletions to those that write no row.
   */
  private void countChanges(int[] stored, BitSet unwritten) {
    long inserted = 0;
    long updated = 0;
    long deleted = 0;
    for (int i = 0; i < stored.length; i++) {
      boolean deletes = operations[i] == RowOperation.DELETE_BY_KEY;
      if (onKey == OnKey.REFUSE && stored[i] > 0 && !deletes) {
        throw duplicateKey(chunk.getRow(i));
      }
      if (unwritten.get(i)) {
        continue;
      }
      if (deletes) {
        Preconditions.checkState(
            onKey.probesIndex() || files.length == 0,
            "DELETE_BY_KEY requires the key index, but onKey is %s",
            onKey);
        deleted += stored[i];
        unwritten.set(i);
      } else if (operations[i] == RowOperation.UPDATE && stored[i] == 0) {
        updated++;
        deleted--;
      } else {
        updated += stored[i];
        inserted += 1 - Math.min(1, stored[i]);
      }
    }
    writer.addCount(Count.INSERTED, inserted);
    writer.addCount(Count.UPDATED, updated);
    writer.addCount(Count.DELETED, deleted);
  }

  void finish() throws IOException {
    if (chunk.size() > 0) {
      applyChunk();
    }

    for (StoredFile file : files) {
      file.finish();
    }
  }

  private RuntimeException duplicateKey(InternalRow row) {
    return DataErrors.duplicateKey(
        table.name(), DataErrors.show(table.select(table.key()), table.key(), row));
  }
}
