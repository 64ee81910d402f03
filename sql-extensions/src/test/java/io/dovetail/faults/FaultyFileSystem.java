package io.dovetail.faults;

import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** The local disk under the scheme {@code faulty}, where a test can step into each operation. */
public class FaultyFileSystem extends RawLocalFileSystem {
  private static final URI ROOT = URI.create("faulty:///");
  private static final Map<String, Hook> HOOKS = new ConcurrentHashMap<>();

  enum Step {
    /** Before a file is created. */
    CREATE,
    /** Halfway through writing a buffer. */
    WRITE,
    /** After a new file is complete. */
    CLOSED,
    /** After a file has got its new name. */
    RENAMED,
    /** Before a file is read. */
    OPEN,
    /** Before a folder is listed. */
    LIST
  }

  interface Hook {
    void at(Step step, String fileName) throws IOException;
  }

  /** The SQL name of the table in a folder, as seen through this file system. */
  static String table(java.nio.file.Path directory) {
    return "delta.`faulty:" + directory + "`";
  }

  /** Calls the hook for all that happens in a folder while the work runs. */
  static void during(java.nio.file.Path directory, Hook hook, Runnable work) {
    HOOKS.put(directory + "/", hook);
    try {
      work.run();
    } finally {
      HOOKS.remove(directory + "/");
    }
  }

  private static void report(Step step, Path path) throws IOException {
    for (Map.Entry<String, Hook> hook : HOOKS.entrySet()) {
      if (path.toUri().getPath().startsWith(hook.getKey())) {
        hook.getValue().at(step, path.getName());
      }
    }
  }

  @Override
  public URI getUri() {
    return ROOT;
  }

  @Override
  public String getScheme() {
    return ROOT.getScheme();
  }

  @Override
  protected OutputStream createOutputStreamWithMode(Path path, boolean append, FsPermission mode)
      throws IOException {
    report(Step.CREATE, path);
    return new FilterOutputStream(new FileOutputStream(pathToFile(path), append)) {
      @Override
      public void write(byte[] bytes, int start, int length) throws IOException {
        out.write(bytes, start, length / 2);
        report(Step.WRITE, path);
        out.write(bytes, start + length / 2, length - length / 2);
      }

      @Override
      public void close() throws IOException {
        super.close();
        report(Step.CLOSED, path);
      }
    };
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    boolean renamed = super.rename(from, to);
    report(Step.RENAMED, to);
    return renamed;
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    report(Step.OPEN, path);
    return super.open(path, bufferSize);
  }

  @Override
  public FileStatus[] listStatus(Path directory) throws IOException {
    report(Step.LIST, directory);
    return super.listStatus(directory);
  }

  /** Hadoop's own status works out permissions only for the scheme {@code file}. */
  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus file = super.getFileStatus(path);
    return new FileStatus(
        file.getLen(),
        file.isDirectory(),
        1,
        file.getBlockSize(),
        file.getModificationTime(),
        file.getPath());
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
