package io.dovetail.write;

import io.dovetail.storage.Storage;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Names data files. A name carries a mark of its table's id, which is drawn anew for each CREATE.
 */
public final class DataFileNames {
  private DataFileNames() {}

  static String next(String tableId, int bucket, CompressionCodecName codec) {
    return String.format(
        Locale.ROOT,
        "part-%05d-%s%s%s.parquet",
        Math.max(bucket, 0),
        UUID.randomUUID(),
        mark(tableId),
        codec.getExtension());
  }

  /** Deletes the files that were written for a table whose creation has failed, and no others. */
  public static void deleteAllOf(String tableId, Storage storage) throws IOException {
    FileSystem fileSystem = storage.fileSystem(storage.root());
    if (fileSystem.exists(storage.root())) {
      deleteMarkedFiles(fileSystem, storage.root(), mark(tableId));
    }
  }

  /** Also removes the random prefix directories that this leaves empty. */
  private static boolean deleteMarkedFiles(FileSystem fileSystem, Path directory, String mark)
      throws IOException {
    boolean deleted = false;
    for (FileStatus entry : fileSystem.listStatus(directory)) {
      Path path = entry.getPath();
      if (entry.isDirectory()
          ? deleteMarkedFiles(fileSystem, path, mark) && fileSystem.listStatus(path).length == 0
          : path.getName().contains(mark)) {
        deleted |= fileSystem.delete(path, /* recursive= */ false);
      }
    }
    return deleted;
  }

  private static String mark(String tableId) {
    return "-t" + HexFormat.of().toHexDigits(tableId.hashCode());
  }
}
