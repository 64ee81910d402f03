package io.dovetail.log;

import static io.dovetail.compat.Scala.list;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.dovetail.shim.DeltaShims;
import io.dovetail.storage.DataFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.actions.RemoveFile;
import scala.Option;

/**
 * The live files of one table version, kept on the driver so that a statement needs no listing job.
 * It is a value: replaying the log's tail gives a new one.
 */
final class FileList {
  private static final long MAX_CACHED_BYTES =
      Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 10);
  private static final int ENTRY_BYTES = 1 << 10;
  private static final int MAX_REPLAYED_VERSIONS = 1_000;

  private static final Cache<Path, FileList> LATEST =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_CACHED_BYTES)
          .weigher((Path table, FileList files) -> (int) Math.min(MAX_CACHED_BYTES, files.bytes()))
          .build();

  /** A file's action, and what is costly to work out from it. */
  record Entry(AddFile action, URI uri, long rows) {}

  private final String tableId;
  private final long version;
  private final Optional<CommitId> commit;
  private final Map<URI, Entry> entries;

  private FileList(Snapshot snapshot, Map<URI, Entry> entries) {
    this(snapshot.metadata().id(), snapshot.version(), CommitId.of(snapshot), entries);
  }

  private FileList(
      String tableId, long version, Optional<CommitId> commit, Map<URI, Entry> entries) {
    this.tableId = tableId;
    this.version = version;
    this.commit = commit;
    this.entries = entries;
  }

  static FileList of(Snapshot snapshot, Option<CatalogTable> catalogTable) {
    Path table = snapshot.deltaLog().dataPath();
    FileList known = LATEST.getIfPresent(table);
    boolean sameTable = known != null && known.tableId.equals(snapshot.metadata().id());
    FileList files =
        Optional.ofNullable(known)
            .filter(start ->
                sameTable && start.commit.filter(id -> id.isInHistoryOf(snapshot)).isPresent())
            .flatMap(start -> start.replayTo(snapshot, catalogTable))
            .or(() -> read(snapshot))
            .orElseGet(() -> listed(snapshot));
    // An old version that was read by time travel does not displace the latest.
    if (known == null
        || !sameTable
        || files.version
            >= Math.min(known.version, snapshot.deltaLog().unsafeVolatileSnapshot().version())) {
      LATEST.put(table, files);
    }
    return files;
  }

  /** Notes a commit of ours, which saves reading it back. */
  void committed(Snapshot snapshot, long next, List<Action> actions) {
    if (next == version + 1 && next == snapshot.version()) {
      Path table = snapshot.deltaLog().dataPath();
      Map<URI, Entry> after = new LinkedHashMap<>(entries);
      apply(table, actions, after);
      LATEST.put(table, new FileList(snapshot, after));
    }
  }

  /** An estimate. The statistics of a wide table outweigh the rest. */
  private long bytes() {
    long bytes = 100L * ENTRY_BYTES;
    for (Entry entry : entries.values()) {
      bytes += ENTRY_BYTES + Strings.nullToEmpty(entry.action().stats()).length();
    }
    return bytes;
  }

  Collection<Entry> entries() {
    return entries.values();
  }

  AddFile action(URI file) {
    return requireNonNull(entries.get(file)).action();
  }

  static FileList empty(Snapshot snapshot) {
    return new FileList(snapshot.metadata().id(), -1, Optional.empty(), Map.of());
  }

  /** Empty if the gap is long or the log no longer holds all of it. */
  private Optional<FileList> replayTo(Snapshot snapshot, Option<CatalogTable> catalogTable) {
    if (version == snapshot.version()) {
      return ifAgreed(snapshot);
    }
    if (snapshot.version() - version > MAX_REPLAYED_VERSIONS) {
      return Optional.empty();
    }
    DeltaLog log = snapshot.deltaLog();
    Map<URI, Entry> after = new LinkedHashMap<>(entries);
    long reached = version;
    var commits = DeltaShims.readCommits(log, version + 1, snapshot.version(), catalogTable);
    while (reached < snapshot.version() && commits.hasNext()) {
      var commit = commits.next();
      if ((Long) commit._1() != ++reached) {
        return Optional.empty();
      }
      apply(log.dataPath(), list(commit._2()), after);
    }
    return reached == snapshot.version()
        ? new FileList(snapshot, after).ifAgreed(snapshot)
        : Optional.empty();
  }

  /** Reads the last checkpoint and the commits after it without a job, if they are small enough. */
  private static Optional<FileList> read(Snapshot snapshot) {
    if (!CheckpointFile.suits(snapshot)
        || snapshot.logSegment().deltas().size() > MAX_REPLAYED_VERSIONS) {
      return Optional.empty();
    }
    Configuration conf = snapshot.deltaLog().newDeltaHadoopConf();
    List<Action> actions = new ArrayList<>();
    if (!snapshot.logSegment().checkpointProvider().isEmpty()) {
      ActionRows convert = new ActionRows();
      try {
        CheckpointFile.read(
            snapshot,
            conf,
            row -> {
              if (ActionRows.isAdd(row)) {
                actions.add(convert.toAction(row));
              }
            });
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    // Delta can recover statistics that the checkpoint holds only in a parsed form.
    if (actions.stream().anyMatch(add -> ((AddFile) add).stats() == null)) {
      return Optional.empty();
    }
    actions.addAll(commitsSinceCheckpoint(snapshot, conf));
    return of(snapshot, actions).ifAgreed(snapshot);
  }

  static List<Action> commitsSinceCheckpoint(Snapshot snapshot, Configuration conf) {
    return list(snapshot.logSegment().deltas()).stream()
        .flatMap(commit -> list(snapshot.deltaLog().store().read(commit, conf)).stream())
        .map(Action::fromJson)
        .toList();
  }

  private static FileList listed(Snapshot snapshot) {
    return of(snapshot, snapshot.allFiles().collectAsList());
  }

  private static FileList of(Snapshot snapshot, List<? extends Action> actions) {
    Map<URI, Entry> entries = new LinkedHashMap<>();
    apply(snapshot.deltaLog().dataPath(), actions, entries);
    return new FileList(snapshot, entries);
  }

  private Optional<FileList> ifAgreed(Snapshot snapshot) {
    boolean agreed =
        snapshot
            .checksumOpt()
            .forall(checksum ->
                checksum.numFiles() == entries.size()
                    && checksum.tableSizeBytes()
                        == entries().stream().mapToLong(entry -> entry.action().size()).sum());
    return agreed ? Optional.of(this) : Optional.empty();
  }

  /** A commit may hold its adds and removes in any order. A remove names one deletion vector. */
  private static void apply(Path table, List<? extends Action> actions, Map<URI, Entry> entries) {
    for (Action action : actions) {
      if (action instanceof AddFile add) {
        URI uri = locate(table, add);
        Option<Object> rows = add.numPhysicalRecords();
        entries.put(
            uri, new Entry(add, uri, rows.isEmpty() ? DataFile.UNKNOWN_ROWS : (Long) rows.get()));
      } else if (action instanceof RemoveFile remove) {
        entries.computeIfPresent(
            locate(table, remove),
            (uri, live) ->
                DeltaShims.getVectorId(live.action().deletionVector())
                        .equals(DeltaShims.getVectorId(remove.deletionVector()))
                    ? null
                    : live);
      }
    }
  }

  private static URI locate(Path table, FileAction file) {
    return new Path(table, new Path(file.pathAsUri())).toUri();
  }
}
