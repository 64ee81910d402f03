package io.dovetail.storage;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The local disk without two costs of Hadoop's stock file system: a forked {@code chmod} for each
 * new file, and a checksum file beside it. Parquet pages and deletion vectors carry their own
 * checksums.
 */
public final class LocalFiles {
  private static final Set<String> STOCK =
      Set.of(LocalFileSystem.class.getName(), "org.apache.hadoop.hive.ql.io.ProxyLocalFileSystem");

  private static final Map<FsPermission, FileSystem> BY_UMASK = new ConcurrentHashMap<>();

  private LocalFiles() {}

  /** Whether the path is local and the user has put no file system of their own over it. */
  public static boolean isPlainDisk(Path path, Configuration conf) throws IOException {
    return STOCK.contains(path.getFileSystem(conf).getClass().getName());
  }

  public static java.nio.file.Path toLocal(Path path) {
    return new File(path.toUri().getPath()).toPath();
  }

  /** Gives a new file the mode that Hadoop's umask leaves. */
  public static void applyUmask(java.nio.file.Path file, Configuration conf) throws IOException {
    setMode(file, FsPermission.getFileDefault().applyUMask(FsPermission.getUMask(conf)));
  }

  private static void setMode(java.nio.file.Path file, FsPermission mode) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    if (view != null) {
      view.setPermissions(
          PosixFilePermissions.fromString(
              mode.getUserAction().SYMBOL
                  + mode.getGroupAction().SYMBOL
                  + mode.getOtherAction().SYMBOL));
    }
  }

  /** Hadoop's file system for the path, unless it is on a plain disk. */
  static FileSystem getFileSystem(Path path, Configuration conf) throws IOException {
    return isPlainDisk(path, conf)
        ? BY_UMASK.computeIfAbsent(FsPermission.getUMask(conf), DirectFileSystem::new)
        : path.getFileSystem(conf);
  }

  private static final class DirectFileSystem extends RawLocalFileSystem {
    DirectFileSystem(FsPermission umask) {
      Configuration conf = new Configuration(/* loadDefaults= */ false);
      FsPermission.setUMask(conf, umask);
      setConf(conf);
      statistics = new FileSystem.Statistics("file");
    }

    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
      setMode(toLocal(path), permission);
    }
  }
}
