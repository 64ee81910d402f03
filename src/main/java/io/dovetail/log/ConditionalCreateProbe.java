package io.dovetail.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.io.ByteSource;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.dovetail.compat.Scala;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tests once per bucket whether a conditional create is exclusive. Some S3-compatible servers
 * accept the header and ignore it.
 */
final class ConditionalCreateProbe {
  private static final Logger LOG = LoggerFactory.getLogger(ConditionalCreateProbe.class);

  /** What a server without the feature responds: Bad Request, Not Allowed or Not Implemented. */
  private static final Set<Integer> UNSUPPORTED_STATUSES = Set.of(400, 405, 501);

  /** Conflict and Precondition Failed. */
  private static final Set<Integer> REJECTION_STATUSES = Set.of(409, 412);

  private static final Cache<String, Optional<String>> RESULTS = CacheBuilder.newBuilder().build();

  private ConditionalCreateProbe() {}

  /**
   * Empty if the bucket of {@code directory} has an exclusive conditional create. The first call
   * for a bucket creates and deletes one object in {@code directory}. A storage error is thrown and
   * not cached.
   */
  static Optional<String> getUnsupportedReason(Path directory, Supplier<Configuration> conf) {
    URI uri = directory.toUri();
    try {
      return RESULTS.get(
          uri.getScheme() + "://" + uri.getAuthority(),
          () -> probeBucket(directory.getFileSystem(conf.get()), directory));
    } catch (ExecutionException | UncheckedExecutionException e) {
      throw Scala.raise(requireNonNull(e.getCause()));
    }
  }

  private static Optional<String> probeBucket(FileSystem fileSystem, Path directory)
      throws IOException {
    if (!fileSystem.hasPathCapability(directory, ConditionalCreate.OPTION)) {
      return Optional.of(
          "the client %s has no conditional create (S3A has it from Hadoop 3.4.2, unless fs.s3a.create.conditional.enabled is false)"
              .formatted(fileSystem.getClass().getName()));
    }
    Path object = new Path(directory, ".dovetail-probe-" + UUID.randomUUID());
    try {
      if (!acceptsFirstCreate(fileSystem, object)) {
        return Optional.of("the server does not implement conditional creates (If-None-Match)");
      }
      return rejectsSecondCreate(fileSystem, object)
          ? Optional.empty()
          : Optional.of("the server ignores the condition of a create (If-None-Match)");
    } finally {
      try {
        fileSystem.delete(object, /* recursive= */ false);
      } catch (IOException e) {
        LOG.warn("Could not delete the probe object {}", object, e);
      }
    }
  }

  private static boolean acceptsFirstCreate(FileSystem fileSystem, Path object) throws IOException {
    try {
      ConditionalCreate.createIfAbsent(fileSystem, object, toContent("first"));
      return true;
    } catch (IOException e) {
      if (!UNSUPPORTED_STATUSES.contains(ConditionalCreate.getHttpStatus(e).orElse(0))) {
        throw e;
      }
      // A 400 has other causes, such as an expired token. They fail an unconditional create too.
      fileSystem.create(object, /* overwrite= */ true).close();
      return false;
    }
  }

  private static boolean rejectsSecondCreate(FileSystem fileSystem, Path object)
      throws IOException {
    try {
      ConditionalCreate.createIfAbsent(fileSystem, object, toContent("second"));
      return false;
    } catch (FileAlreadyExistsException e) {
      if (REJECTION_STATUSES.contains(ConditionalCreate.getHttpStatus(e).orElse(0))) {
        return true;
      }
      // The upload failed for another reason, which proves nothing about the condition.
      throw new IOException("Cannot probe conditional creates with " + object, e.getCause());
    }
  }

  private static ByteSource toContent(String text) {
    return ByteSource.wrap(text.getBytes(UTF_8));
  }
}
