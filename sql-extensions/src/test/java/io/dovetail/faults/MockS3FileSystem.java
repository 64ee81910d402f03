package io.dovetail.faults;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * The local disk as {@code s3n://bucket/absolute/path}, with S3A's conditional create. The start of
 * the bucket's name selects its behaviour: {@code no-capability}, {@code ignores-condition}, {@code
 * not-implemented}, or else that of S3.
 */
public final class MockS3FileSystem extends RawLocalFileSystem {
  static final String SETTING = "fs.s3n.impl";

  private static final String OPTION = "fs.option.create.conditional.overwrite";

  /** Has the accessor of the AWS SDK's exceptions. */
  public static final class HttpException extends IOException {
    private final int statusCode;

    HttpException(int statusCode) {
      super("HTTP " + statusCode);
      this.statusCode = statusCode;
    }

    public int statusCode() {
      return statusCode;
    }
  }

  /** What happens to a conditional upload. */
  enum Fault {
    NONE,
    CONFLICT,
    UNAVAILABLE,
    /** The object is stored, and the client's repeated request is rejected. */
    LOST_RESPONSE,
    /** The same, and the next read fails. */
    LOST_RESPONSE_AND_READ_FAILURE
  }

  /** Each conditional upload takes one. */
  final Queue<Fault> faults = new ConcurrentLinkedQueue<>();

  final AtomicInteger uploadCount = new AtomicInteger();

  private URI uri;
  private volatile boolean failsNextRead;

  @Override
  public void initialize(URI name, Configuration conf) throws IOException {
    super.initialize(name, conf);
    uri = URI.create("s3n://" + name.getAuthority());
  }

  @Override
  public URI getUri() {
    // The superclass's constructor calls this.
    return uri == null ? super.getUri() : uri;
  }

  @Override
  public boolean hasPathCapability(Path path, String capability) {
    return capability.equals(OPTION) && !uri.getAuthority().startsWith("no-capability");
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    if (failsNextRead) {
      failsNextRead = false;
      throw new HttpException(503);
    }
    return super.open(path, bufferSize);
  }

  @Override
  public FSDataOutputStreamBuilder<?, ?> createFile(Path path) {
    return new UploadBuilder(path);
  }

  private synchronized void putObject(Path path, byte[] content, boolean isConditional)
      throws IOException {
    uploadCount.incrementAndGet();
    Fault fault = faults.isEmpty() ? Fault.NONE : faults.remove();
    if (fault == Fault.CONFLICT || fault == Fault.UNAVAILABLE) {
      throw new HttpException(fault == Fault.CONFLICT ? 409 : 503);
    }
    if (isConditional && uri.getAuthority().startsWith("not-implemented")) {
      throw new HttpException(501);
    }
    if (isConditional && exists(path) && !uri.getAuthority().startsWith("ignores-condition")) {
      throw new HttpException(412);
    }
    mkdirs(path.getParent());
    Files.write(pathToFile(path).toPath(), content);
    if (fault != Fault.NONE) {
      failsNextRead = fault == Fault.LOST_RESPONSE_AND_READ_FAILURE;
      throw new HttpException(412);
    }
  }

  private final class UploadBuilder
      extends FSDataOutputStreamBuilder<FSDataOutputStream, UploadBuilder> {
    UploadBuilder(Path path) {
      super(MockS3FileSystem.this, path);
    }

    @Override
    public UploadBuilder getThisBuilder() {
      return this;
    }

    @Override
    public FSDataOutputStream build() {
      boolean isConditional = getOptions().getBoolean(OPTION, /* defaultValue= */ false);
      ByteArrayOutputStream buffer =
          new ByteArrayOutputStream() {
            @Override
            public void close() throws IOException {
              putObject(getPath(), toByteArray(), isConditional);
            }
          };
      return new FSDataOutputStream(buffer, /* stats= */ null);
    }
  }
}
