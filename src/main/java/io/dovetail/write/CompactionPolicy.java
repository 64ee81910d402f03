package io.dovetail.write;

import io.dovetail.storage.DataFile;
import io.dovetail.storage.TableFiles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Chooses the files to write again. */
public final class CompactionPolicy {
  /** A bucket's files are merged once it has this many of one size tier. */
  public static final int FILES_PER_TIER = 8;

  private static final long SMALLEST_TIER_ROWS = 4_096;
  private static final long BYTES_PER_WEIGHTED_ROW = 64 << 10;
  private static final double MAX_DELETED_SHARE = 1.0 / 3;

  /** What one statement may have to wait for, beyond the first group of files. */
  private static final long ROWS_PER_ROUND = 500_000;

  /** More foreign data than this waits for OPTIMIZE: it is an adoption, not routine compaction. */
  private static final long MAX_FOREIGN_BYTES = 256L << 20;

  private final TableFiles files;
  private final long fullFileBytes;
  private final long fullFileRows;

  public CompactionPolicy(TableFiles files, FileOptions options) {
    this.files = files;
    this.fullFileBytes = options.targetFileBytes() / 2;
    this.fullFileRows = options.maxRecordsPerFile() / 2;
  }

  /** A bounded amount of the most useful work; usually none. */
  public List<DataFile> selectFilesToCompact() {
    List<DataFile> foreign = files.all().filter(DataFile::isForeign).toList();
    if (files.table().isBucketed()
        && !foreign.isEmpty()
        && foreign.stream().mapToLong(DataFile::bytes).sum() <= MAX_FOREIGN_BYTES) {
      return foreign;
    }
    List<List<DataFile>> due =
        groupByBucket().stream()
            .map(this::selectDueFiles)
            .filter(group -> !group.isEmpty())
            .sorted(Comparator.comparingLong(group -> sumWeightedRows(group) / group.size()))
            .toList();
    List<DataFile> chosen = new ArrayList<>();
    for (List<DataFile> group : due) {
      if (chosen.isEmpty() || sumWeightedRows(chosen) + sumWeightedRows(group) <= ROWS_PER_ROUND) {
        chosen.addAll(group);
      }
    }
    return List.copyOf(chosen);
  }

  /** All that OPTIMIZE rewrites: foreign files, files with deleted rows, and small files. */
  public List<DataFile> selectFilesToOptimize() {
    List<DataFile> chosen = new ArrayList<>(files.all().filter(DataFile::isForeign).toList());
    boolean hasForeignFiles = !chosen.isEmpty();
    for (List<DataFile> bucket : groupByBucket()) {
      List<DataFile> candidates =
          bucket.stream().filter(file -> file.deletedRows() > 0 || !isFull(file)).toList();
      if (hasForeignFiles
          || candidates.size() > 1
          || candidates.stream().anyMatch(file -> file.deletedRows() > 0)) {
        chosen.addAll(candidates);
      }
    }
    return List.copyOf(chosen);
  }

  private Collection<List<DataFile>> groupByBucket() {
    return files
        .all()
        .filter(file -> !file.isForeign())
        .collect(Collectors.groupingBy(DataFile::bucket))
        .values();
  }

  /** The lowest full tier with all below it, else one file with many deleted rows. */
  private List<DataFile> selectDueFiles(List<DataFile> bucket) {
    Map<Integer, List<DataFile>> tiers =
        bucket.stream()
            .filter(file -> !isFull(file))
            .collect(
                Collectors.groupingBy(
                    CompactionPolicy::getTier, TreeMap::new, Collectors.toList()));
    List<DataFile> merged = new ArrayList<>();
    for (List<DataFile> tier : tiers.values()) {
      merged.addAll(tier);
      if (tier.size() >= FILES_PER_TIER) {
        return List.copyOf(merged);
      }
    }
    return bucket.stream()
        .filter(file -> file.rows() > SMALLEST_TIER_ROWS)
        .filter(file -> file.deletedRows() > MAX_DELETED_SHARE * file.rows())
        .limit(1)
        .toList();
  }

  private boolean isFull(DataFile file) {
    return file.bytes() >= fullFileBytes || file.rows() > fullFileRows;
  }

  private static int getTier(DataFile file) {
    int tier = 0;
    for (long rows = countWeightedRows(file); rows > SMALLEST_TIER_ROWS; rows /= FILES_PER_TIER) {
      tier++;
    }
    return tier;
  }

  private static long sumWeightedRows(List<DataFile> group) {
    return group.stream().mapToLong(CompactionPolicy::countWeightedRows).sum();
  }

  /** A large row counts several times, so that the work of a round is bounded in bytes too. */
  private static long countWeightedRows(DataFile file) {
    return file.liveRows() * Math.max(1, file.estimateMaxRowBytes() / BYTES_PER_WEIGHTED_ROW);
  }
}
