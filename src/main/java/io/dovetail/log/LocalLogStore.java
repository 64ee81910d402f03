package io.dovetail.log;

import static java.util.Objects.requireNonNull;

import io.delta.storage.HDFSLogStore;
import io.dovetail.storage.LocalFiles;
import io.dovetail.table.Settings;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.delta.util.FileNames;

/**
 * Delta's log on a local or NFS directory. Delta's default commits with a rename, which replaces
 * another process's commit of the same version. This one commits with a hard link, which cannot.
 */
public final class LocalLogStore extends HDFSLogStore {
  private static final String SCHEME_SETTING = "delta.logStore.file.impl";
  private static final String CLASS_SETTING = "delta.logStore.class";

  public LocalLogStore(Configuration conf) {
    super(conf);
  }

  /** Makes this the store for {@code file:} paths, unless the user has chosen one. */
  public static void install(SparkConf conf) {
    if (Stream.of(SCHEME_SETTING, CLASS_SETTING)
        .noneMatch(key -> conf.contains(key) || conf.contains("spark." + key))) {
      conf.set("spark." + SCHEME_SETTING, LocalLogStore.class.getName());
    }
  }

  @Override
  public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration conf)
      throws IOException {
    if (!LocalFiles.isPlainDisk(path, conf)) {
      super.write(path, lines, overwrite, conf);
      return;
    }
    java.nio.file.Path target = LocalFiles.toLocal(path);
    java.nio.file.Path draft = target.resolveSibling("." + UUID.randomUUID() + ".tmp");
    // The other files of a log are optional: Delta ignores one that it cannot read.
    boolean syncs = FileNames.isDeltaFile(path) && Settings.isSyncEnabled(conf);
    LocalSync sync = new LocalSync(path.getParent().getParent());
    try {
      try (Writer out = Files.newBufferedWriter(draft, StandardOpenOption.CREATE_NEW)) {
        LocalFiles.applyUmask(draft, conf);
        while (lines.hasNext()) {
          String line = lines.next();
          out.append(line).append('\n');
          if (syncs) {
            sync.recordAction(line);
          }
        }
      }
      if (syncs) {
        sync.syncCommit(draft);
      }
      if (overwrite) {
        // Hadoop's checksum of the old content would make the new one unreadable.
        Files.deleteIfExists(target.resolveSibling("." + path.getName() + ".crc"));
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      } else {
        publish(draft, target);
      }
    } finally {
      Files.deleteIfExists(draft);
    }
    if (syncs && FileNames.deltaVersion(path) == 0) {
      LocalSync.syncAncestors(target);
    } else if (syncs) {
      LocalSync.syncPath(requireNonNull(target.getParent()));
    }
  }

  private static void publish(java.nio.file.Path draft, java.nio.file.Path target)
      throws IOException {
    try {
      Files.createLink(target, draft);
    } catch (FileAlreadyExistsException e) {
      throw e;
    } catch (UnsupportedOperationException | FileSystemException e) {
      // A volume without hard links: only threads of this process are kept apart here.
      synchronized (LocalLogStore.class) {
        Files.move(draft, target);
      }
    }
  }

  /** Reads the status of only those files that the caller asked for. */
  @Override
  public Iterator<FileStatus> listFrom(Path path, Configuration conf) throws IOException {
    if (!LocalFiles.isPlainDisk(path, conf)) {
      return super.listFrom(path, conf);
    }
    Path directory = path.getFileSystem(conf).makeQualified(path.getParent());
    java.nio.file.Path local = LocalFiles.toLocal(directory);
    String[] names = local.toFile().list();
    if (names == null) {
      throw new FileNotFoundException("No such file or directory: " + directory);
    }
    String first = path.getName();
    List<FileStatus> found = new ArrayList<>();
    for (String name :
        Arrays.stream(names).filter(n -> n.compareTo(first) >= 0).sorted().toList()) {
      status(directory, local, name).ifPresent(found::add);
    }
    return found.iterator();
  }

  private static Optional<FileStatus> status(Path directory, java.nio.file.Path local, String name)
      throws IOException {
    try {
      BasicFileAttributes file =
          Files.readAttributes(local.resolve(name), BasicFileAttributes.class);
      return Optional.of(
          new FileStatus(
              file.size(),
              file.isDirectory(),
              /* block_replication= */ 1,
              /* blocksize= */ 32L << 20,
              file.lastModifiedTime().toMillis(),
              new Path(directory, new Path(null, null, name))));
    } catch (NoSuchFileException cleanedUp) {
      return Optional.empty();
    }
  }
}
