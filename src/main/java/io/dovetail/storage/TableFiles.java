package io.dovetail.storage;

import com.google.common.base.Preconditions;
import io.dovetail.table.ColumnTable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The live files of one snapshot, by file group, with all that a task needs to read them.
 *
 * @param fileGroups a file's index in its list is part of its rows' {@link Address}
 */
public record TableFiles(
    ColumnTable table, Storage storage, Map<Integer, List<DataFile>> fileGroups)
    implements Serializable {

  public static TableFiles of(ColumnTable table, Storage storage, Collection<DataFile> files) {
    Map<Integer, List<DataFile>> fileGroups = new TreeMap<>();
    int unbucketedCount = 0;
    for (DataFile file : files) {
      int fileGroup =
          table.isBucketed() && !file.isForeign()
              ? file.bucket()
              : table.buckets() + unbucketedCount++ % (Address.FILE_GROUPS - table.buckets());
      List<DataFile> groupFiles =
          fileGroups.computeIfAbsent(fileGroup, unused -> new ArrayList<>());
      Preconditions.checkState(
          groupFiles.size() < Address.FILES_PER_GROUP, "Too many files in one bucket");
      groupFiles.add(file);
    }
    return new TableFiles(table, storage, fileGroups);
  }

  public List<DataFile> getFiles(int fileGroup) {
    return fileGroups.getOrDefault(fileGroup, List.of());
  }

  public DataFile getFileAt(long address) {
    return getFiles(Address.getFileGroup(address)).get(Address.getFileIndex(address));
  }

  public Stream<DataFile> all() {
    return fileGroups.values().stream().flatMap(List::stream);
  }

  public long liveRows() {
    return all().mapToLong(DataFile::liveRows).sum();
  }

  public boolean isBucket(int fileGroup) {
    return table.isBucketed() && fileGroup < table.buckets();
  }

  /** Whether every row is in the bucket that it hashes to, and in order. */
  public boolean isLaidOut() {
    return table.isBucketed() && fileGroups.keySet().stream().allMatch(this::isBucket);
  }
}
