package io.dovetail.faults;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/** The local disk under the scheme {@code counted}. It counts what an object store would charge. */
public final class CountedFileSystem extends FilterFileSystem {
  private static final Map<String, Integer> CALLS = new ConcurrentSkipListMap<>();

  public CountedFileSystem() {
    super(
        new FaultyFileSystem() {
          @Override
          public URI getUri() {
            return URI.create("counted:///");
          }
        });
  }

  /** The calls that the work makes, as {@code count call kind}. */
  static List<String> callsOf(Runnable work) {
    CALLS.clear();
    work.run();
    return CALLS.entrySet().stream().map(call -> call.getValue() + " " + call.getKey()).toList();
  }

  private static void count(String call, Path path) {
    String kind =
        path.toString().contains("_delta_log")
            ? "log"
            : path.getName().startsWith("deletion_vector") ? "vector" : "data";
    CALLS.merge(call + " " + kind, 1, Integer::sum);
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    count("open", path);
    return super.open(path, bufferSize);
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission mode,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    count("create", path);
    return super.create(path, mode, overwrite, bufferSize, replication, blockSize, progress);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    count("status", path);
    return super.getFileStatus(path);
  }

  @Override
  public FileStatus[] listStatus(Path directory) throws IOException {
    count("list", directory);
    return super.listStatus(directory);
  }

  @Override
  public boolean mkdirs(Path directory, FsPermission mode) throws IOException {
    count("mkdirs", directory);
    return super.mkdirs(directory, mode);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    count("rename", to);
    return super.rename(from, to);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    count("delete", path);
    return super.delete(path, recursive);
  }
}
