package io.dovetail.connectors;

import static io.dovetail.compat.Scala.list;

import java.io.FileNotFoundException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.RemoveFile;
import org.apache.spark.sql.delta.commands.cdc.CDCReader;
import org.apache.spark.sql.delta.files.TahoeFileIndex;
import org.apache.spark.sql.delta.sources.DeltaSourceOffset;
import org.apache.spark.sql.delta.util.DeltaCommitFileProvider;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import scala.Option;

/** Orders the files of a micro-batch: by commit version in a Delta table, else by their time. */
final class SourceFileOrder {
  /** Files that were added longer ago than this have no order among themselves. */
  private static final int MAX_COMMITS_READ = 10_000;

  private final Map<Path, Long> versions = new HashMap<>();

  /** The files whose rows came in one commit, and have not been rearranged since. */
  private final Set<Path> original = new HashSet<>();

  private long lastRearrangement = -1;

  private SourceFileOrder() {}

  static Function<PartitionedFile, EventPosition> of(
      FileSourceScanExec scan, List<PartitionedFile> files) {
    if (!(scan.relation().location() instanceof TahoeFileIndex index)) {
      return file -> createPosition("files", file.modificationTime(), file);
    }
    String table = index.deltaLog().dataPath().toString();
    Option<Object> versionField =
        scan.relation().partitionSchema().getFieldIndex(CDCReader.CDC_COMMIT_VERSION());
    if (versionField.isDefined()) {
      return file ->
          createPosition(table, file.partitionValues().getLong((Integer) versionField.get()), file);
    }
    SourceFileOrder order = new SourceFileOrder();
    order.readCommits(
        index.deltaLog(),
        findEndVersion(scan, index),
        files.stream().map(PartitionedFile::toPath).collect(Collectors.toSet()));
    return file -> order.getPosition(table, file);
  }

  private static EventPosition createPosition(String source, long rank, PartitionedFile file) {
    return new EventPosition(source, rank, file.urlEncodedPath(), file.start());
  }

  /** A compacted file may hold events from before and after any earlier commit. */
  private EventPosition getPosition(String table, PartitionedFile file) {
    long rank = Math.max(lastRearrangement, versions.getOrDefault(file.toPath(), -1L));
    return original.contains(file.toPath())
        ? createPosition(table, rank, file)
        : new EventPosition(table, rank, "", 0);
  }

  /** No file of the batch is newer than this version. */
  private static long findEndVersion(FileSourceScanExec scan, TahoeFileIndex index) {
    long latest = index.deltaLog().unsafeVolatileSnapshot().version();
    String queryId = scan.sparkContext().getLocalProperty(StreamExecution.QUERY_ID_KEY());
    StreamExecution query =
        queryId == null
            ? null
            : scan.session().sharedState().activeStreamingQueries().get(UUID.fromString(queryId));
    if (query == null) {
      return latest;
    }
    return list(query.availableOffsets().values()).stream()
        .flatMap(offset ->
            offset instanceof DeltaSourceOffset end
                    && end.reservoirId().equals(index.metadata().id())
                ? Stream.of(end.reservoirVersion())
                : Stream.empty())
        .max(Comparator.naturalOrder())
        .map(version -> Math.min(version, latest))
        .orElse(latest);
  }

  /** Reads the log backwards until it has met each file, or the start of what the log retains. */
  private void readCommits(DeltaLog log, long endVersion, Set<Path> files) {
    Configuration conf = log.newDeltaHadoopConf();
    for (long version = endVersion;
        versions.size() < files.size() && version >= Math.max(0, endVersion - MAX_COMMITS_READ);
        version--) {
      List<Action> actions = readCommit(log, version, conf);
      if (actions.isEmpty()) {
        return;
      }
      Set<String> removed =
          actions.stream()
              .flatMap(action ->
                  action instanceof RemoveFile remove ? Stream.of(remove.path()) : Stream.empty())
              .collect(Collectors.toSet());
      for (Action action : actions) {
        // A file that is removed and added has only gained a deletion vector.
        if (action instanceof AddFile add && !removed.contains(add.path())) {
          recordFile(new Path(log.dataPath(), add.toPath()), add, version, files);
        }
      }
    }
  }

  private void recordFile(Path path, AddFile add, long version, Set<Path> files) {
    if (files.contains(path) && versions.putIfAbsent(path, version) == null) {
      if (add.dataChange()) {
        original.add(path);
      } else {
        lastRearrangement = Math.max(lastRearrangement, version);
      }
    }
  }

  private static List<Action> readCommit(DeltaLog log, long version, Configuration conf) {
    try {
      return list(
              log.store()
                  .read(
                      DeltaCommitFileProvider.apply(log.unsafeVolatileSnapshot())
                          .deltaFile(version),
                      conf))
          .stream()
          .map(Action::fromJson)
          .toList();
    } catch (Exception e) {
      if (e instanceof FileNotFoundException) {
        return List.of();
      }
      throw e;
    }
  }
}
