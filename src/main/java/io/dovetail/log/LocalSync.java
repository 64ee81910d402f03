package io.dovetail.log;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Futures;
import io.dovetail.storage.LocalFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.actions.RemoveFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Forces files on a local disk to the device, so that a commit survives a power cut. */
final class LocalSync {
  private static final Logger LOG = LoggerFactory.getLogger(LocalSync.class);
  private static final int THREAD_COUNT = 16;

  /** Syncs that wait at the same time share one flush of the file system's journal. */
  private static final ExecutorService WORKERS =
      Executors.newFixedThreadPool(THREAD_COUNT, Daemons.named("dovetail-sync"));

  private final org.apache.hadoop.fs.Path table;
  private final Set<Path> dataFiles = new LinkedHashSet<>();
  private final Set<Path> removedFiles = new HashSet<>();
  private final Set<Path> deletionVectors = new LinkedHashSet<>();

  /** Starts to collect the files of one commit to a table. */
  LocalSync(org.apache.hadoop.fs.Path table) {
    this.table = table;
  }

  /** Notes the files that one line of the commit names. */
  void recordAction(String json) {
    if (!(json.startsWith("{\"add\"")
        || json.startsWith("{\"remove\"")
        || json.startsWith("{\"cdc\""))) {
      return;
    }
    FileAction action = (FileAction) Action.fromJson(json);
    // An absolute path belongs to another table, as in a shallow clone.
    if (!action.pathAsUri().isAbsolute()) {
      (action instanceof RemoveFile ? removedFiles : dataFiles)
          .add(LocalFiles.toLocal(new org.apache.hadoop.fs.Path(table, action.toPath())));
    }
    if (action instanceof AddFile add
        && add.deletionVector() != null
        && add.deletionVector().isOnDisk()
        && !add.pathAsUri().isAbsolute()) {
      deletionVectors.add(LocalFiles.toLocal(add.deletionVector().absolutePath(table)));
    }
  }

  /** Syncs the commit's temporary file, its new files, and the directories that name those. */
  void syncCommit(Path temporaryFile) throws IOException {
    Path root = LocalFiles.toLocal(table);
    Set<Path> paths = new LinkedHashSet<>(List.of(temporaryFile));
    // A file that is removed and added has only gained a deletion vector.
    for (Path file : Sets.union(Sets.difference(dataFiles, removedFiles), deletionVectors)) {
      if (!Files.exists(file)) {
        continue;
      }
      Path hadoopChecksum = file.resolveSibling("." + file.getFileName() + ".crc");
      Stream.of(file, hadoopChecksum).filter(Files::exists).forEach(paths::add);
      for (Path parent = file.getParent();
          parent != null && parent.startsWith(root);
          parent = parent.getParent()) {
        paths.add(parent);
      }
    }
    List<Future<?>> syncs = new ArrayList<>();
    for (Path path : paths) {
      syncs.add(
          WORKERS.submit(() -> {
            syncPath(path);
            return path;
          }));
    }
    for (Future<?> sync : syncs) {
      Futures.getChecked(sync, IOException.class);
    }
  }

  /** Syncs the directories above a path, any of which may be new. */
  static void syncAncestors(Path path) throws IOException {
    for (Path parent = path.getParent(); parent != null; parent = parent.getParent()) {
      syncPath(parent);
    }
  }

  /** Not every system can open or sync a directory, so only the failure of a file is an error. */
  static void syncPath(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(/* metaData= */ true);
    } catch (IOException e) {
      if (!Files.isDirectory(path) || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      LOG.debug("Could not sync the directory {}", path, e);
    }
  }
}
