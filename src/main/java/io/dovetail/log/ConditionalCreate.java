package io.dovetail.log;

import com.google.common.base.Throwables;
import com.google.common.io.ByteSource;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.OptionalInt;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Creates an object only if its key is absent, with S3's {@code If-None-Match: *}. */
final class ConditionalCreate {
  /** The option of {@code createFile}, and the path capability of a client that has it. */
  static final String OPTION = "fs.option.create.conditional.overwrite";

  private static final int HTTP_CONFLICT = 409;
  private static final int MAX_ATTEMPTS = 6;
  private static final long INITIAL_BACKOFF_MILLIS = 20;

  private ConditionalCreate() {}

  /**
   * Returns if the object at {@code path} has this content afterwards.
   *
   * @throws FileAlreadyExistsException if it has other content; the cause is the server's response
   */
  static void createIfAbsent(FileSystem fileSystem, Path path, ByteSource content)
      throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        upload(fileSystem, path, content);
        return;
      } catch (IOException failure) {
        // The client repeats a request whose response was lost, and its first can have succeeded.
        if (isStored(fileSystem, path, content, failure)) {
          return;
        }
        // After a 409 a concurrent request for the key is incomplete, and may still fail.
        if (getHttpStatus(failure).orElse(0) != HTTP_CONFLICT || attempt == MAX_ATTEMPTS) {
          throw failure;
        }
        sleepBeforeRetry(path, attempt);
      }
    }
  }

  /** The status in the AWS SDK's exception, which is not on the compile classpath. */
  static OptionalInt getHttpStatus(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .flatMapToInt(cause -> invokeStatusCode(cause).stream())
        .findFirst();
  }

  private static OptionalInt invokeStatusCode(Throwable failure) {
    try {
      return failure.getClass().getMethod("statusCode").invoke(failure) instanceof Integer status
          ? OptionalInt.of(status)
          : OptionalInt.empty();
    } catch (ReflectiveOperationException e) {
      return OptionalInt.empty();
    }
  }

  private static void upload(FileSystem fileSystem, Path path, ByteSource content)
      throws IOException {
    FSDataOutputStreamBuilder<?, ?> builder = fileSystem.createFile(path);
    builder.must(OPTION, true);
    FSDataOutputStream stream = builder.build();
    try {
      content.copyTo(stream);
    } catch (IOException | RuntimeException failure) {
      // close() would publish the bytes written so far.
      try {
        stream.abort();
      } catch (RuntimeException abortFailure) {
        failure.addSuppressed(abortFailure);
      }
      throw failure;
    }
    // The server evaluates the condition here.
    stream.close();
  }

  /** Reads the object after a failed upload. Returns false if it is absent. */
  private static boolean isStored(
      FileSystem fileSystem, Path path, ByteSource content, IOException uploadFailure)
      throws IOException {
    ByteSource stored =
        new ByteSource() {
          @Override
          public InputStream openStream() throws IOException {
            return fileSystem.open(path);
          }
        };
    try {
      // Delta's commits hold a random transaction id, so equal content has one author.
      if (content.contentEquals(stored)) {
        return true;
      }
    } catch (FileNotFoundException e) {
      return false;
    } catch (IOException readFailure) {
      // The outcome is unknown. Reported as a conflict, it could make Delta commit twice.
      readFailure.addSuppressed(uploadFailure);
      throw readFailure;
    }
    FileAlreadyExistsException conflict = new FileAlreadyExistsException(path.toString());
    conflict.initCause(uploadFailure);
    throw conflict;
  }

  private static void sleepBeforeRetry(Path path, int attempt) throws InterruptedIOException {
    try {
      Thread.sleep(INITIAL_BACKOFF_MILLIS << attempt);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted before retrying the upload of " + path);
    }
  }
}
