package io.dovetail.read;

import io.dovetail.index.Keys;
import io.dovetail.storage.Address;
import io.dovetail.storage.TableFiles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.internal.SQLConf;

/** Divides a table's files among tasks. */
public final class ScanTasks {

  private static final long MIN_SLICE_BYTES = 16L << 20;

  /** What opening a file costs, and the least work that is worth a task, in bytes read. */
  private static final long OPEN_BYTES = 256L << 10;

  private static final long MIN_TASK_BYTES = 2L << 20;
  private static final int SLICES_PER_TASK = 4;

  private final Map<Integer, List<FileSlice>> fileGroups = new TreeMap<>();
  private final int cores;
  private final long maxTaskBytes = Math.max(1, SQLConf.get().filesMaxPartitionBytes());

  /**
   * Chooses the files to read.
   *
   * @param keys if present, the keys that rows must begin with, by bucket
   */
  public ScanTasks(TableFiles files, Optional<Map<Integer, Keys>> keys, int cores) {
    this.cores = cores;
    files
        .fileGroups()
        .forEach((fileGroup, groupFiles) -> {
          boolean searchable = keys.isPresent() && files.isBucket(fileGroup);
          Keys searchKeys = searchable ? keys.get().get(fileGroup) : null;
          if (!searchable || searchKeys != null) {
            fileGroups.put(
                fileGroup,
                IntStream.range(0, groupFiles.size())
                    .mapToObj(i ->
                        FileSlice.whole(groupFiles.get(i), Address.of(fileGroup, i), searchKeys))
                    .toList());
          }
        });
  }

  /** The slices of one file group, in address order. */
  public List<FileSlice> getSlices(int fileGroup) {
    return fileGroups.getOrDefault(fileGroup, List.of());
  }

  /** Tasks of about equal size. A large file may be split. */
  public List<List<FileSlice>> planBalanced() {
    List<FileSlice> files = fileGroups.values().stream().flatMap(List::stream).toList();
    int tasks = taskCount(cost(files));
    long maxSliceBytes =
        Math.min(maxTaskBytes, Math.max(MIN_SLICE_BYTES, cost(files) / tasks / SLICES_PER_TASK));
    List<List<FileSlice>> pieces = new ArrayList<>();
    for (FileSlice file : files) {
      long count = file.keys() == null ? Math.max(1, file.bytes() / maxSliceBytes) : 1;
      for (long i = 0; i < count; i++) {
        long start = file.bytes() * i / count;
        long end = file.bytes() * (i + 1) / count;
        pieces.add(List.of(new FileSlice(file.file(), file.address(), start, end, file.keys())));
      }
    }
    return pack(pieces, tasks);
  }

  /** Tasks that each read whole file groups, in address order. */
  public List<List<FileSlice>> planByFileGroup() {
    long total = fileGroups.values().stream().mapToLong(ScanTasks::cost).sum();
    return pack(fileGroups.values(), taskCount(total));
  }

  private int taskCount(long bytes) {
    long waves = 1 + bytes / maxTaskBytes / cores;
    return (int) Math.min(waves * cores, 1 + bytes / Math.min(maxTaskBytes, MIN_TASK_BYTES));
  }

  private static final class Task {
    private final List<FileSlice> slices = new ArrayList<>();
    private long cost;
  }

  /** Gives each piece, the largest first, to the task that has least. */
  private static List<List<FileSlice>> pack(Collection<List<FileSlice>> pieces, int count) {
    PriorityQueue<Task> tasks = new PriorityQueue<>(Comparator.comparingLong(task -> task.cost));
    Stream.generate(Task::new).limit(Math.min(count, pieces.size())).forEach(tasks::add);
    for (List<FileSlice> piece :
        pieces.stream().sorted(Comparator.comparingLong(ScanTasks::cost).reversed()).toList()) {
      Task task = tasks.remove();
      task.slices.addAll(piece);
      task.cost += cost(piece);
      tasks.add(task);
    }
    Comparator<FileSlice> order =
        Comparator.comparingLong(FileSlice::address).thenComparingLong(FileSlice::start);
    return tasks.stream()
        .map(task -> task.slices.stream().sorted(order).toList())
        .sorted(Comparator.comparing(slices -> slices.get(0), order))
        .toList();
  }

  private static long cost(List<FileSlice> slices) {
    long cost = 0;
    for (FileSlice slice : slices) {
      Keys keys = slice.keys();
      cost +=
          keys == null
              ? OPEN_BYTES + slice.bytes()
              : Math.min(slice.bytes(), OPEN_BYTES * keys.size());
    }
    return cost;
  }
}
