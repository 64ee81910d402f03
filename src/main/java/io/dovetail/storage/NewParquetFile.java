package io.dovetail.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/** A Parquet file to be written. It counts its bytes, so that its length takes no status call. */
public final class NewParquetFile implements OutputFile {
  private final FileSystem files;
  private final Path path;
  private @Nullable FSDataOutputStream stream;

  private NewParquetFile(FileSystem files, Path path) {
    this.files = files;
    this.path = path;
  }

  public static NewParquetFile at(Path path, Configuration conf) throws IOException {
    return new NewParquetFile(LocalFiles.getFileSystem(path, conf), path);
  }

  @Override
  public PositionOutputStream create(long blockSizeHint) throws IOException {
    stream = files.create(path, /* overwrite= */ false, /* bufferSize= */ 1 << 16);
    return HadoopStreams.wrap(stream);
  }

  public long length() {
    return requireNonNull(stream).getPos();
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) {
    throw new UnsupportedOperationException("Data files are never overwritten");
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }
}
