package io.dovetail.storage;

import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a Parquet file in a store where each seek is a request. The file's end, with the
 * footer and the page indexes, is fetched in one. A small file is fetched whole, and cached.
 */
final class RemoteFile extends InputStream {
  private record Whole(FileCache.FileId file) implements FileCache.Key<byte[]> {
    @Override
    public long bytes(byte[] content) {
      return content.length;
    }
  }

  private final FileSystem store;
  private final DataFile file;
  private final FileCache.FileId fileId;
  private final long tailStart;
  private byte @Nullable [] tail;
  private @Nullable FSDataInputStream stream;
  private long position;

  private RemoteFile(FileSystem store, DataFile file, FileCache.FileId fileId) {
    this.store = store;
    this.file = file;
    this.fileId = fileId;
    this.tailStart = file.bytes() - file.tailBytes();
  }

  /** Makes no request until bytes are needed that are not cached. */
  static SeekableInputStream open(FileSystem store, DataFile file, FileCache.FileId fileId) {
    RemoteFile bytes = new RemoteFile(store, file, fileId);
    return new DelegatingSeekableInputStream(bytes) {
      @Override
      public long getPos() {
        return bytes.position;
      }

      @Override
      public void seek(long position) {
        bytes.position = position;
      }
    };
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 1 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (position >= file.bytes()) {
      return -1;
    }
    int count = (int) Math.min(length, file.bytes() - position);
    if (position >= tailStart) {
      System.arraycopy(tail(), (int) (position - tailStart), into, offset, count);
    } else {
      fetch(position, into, offset, count);
    }
    position += count;
    return count;
  }

  private byte[] tail() throws IOException {
    if (tail == null) {
      tail = tailStart == 0 ? wholeFile() : fetchTail();
    }
    return tail;
  }

  private byte[] wholeFile() throws IOException {
    Whole key = new Whole(fileId);
    byte[] content = FileCache.find(key);
    if (content == null) {
      content = fetchTail();
      FileCache.offer(key, content);
    }
    return content;
  }

  private byte[] fetchTail() throws IOException {
    byte[] content = new byte[(int) (file.bytes() - tailStart)];
    fetch(tailStart, content, 0, content.length);
    return content;
  }

  private void fetch(long from, byte[] into, int offset, int length) throws IOException {
    if (stream == null) {
      stream = store.open(file.path());
    }
    stream.seek(from);
    stream.readFully(into, offset, length);
  }

  @Override
  public void close() throws IOException {
    if (stream != null) {
      stream.close();
    }
  }
}
