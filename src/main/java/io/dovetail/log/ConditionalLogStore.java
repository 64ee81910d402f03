package io.dovetail.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.FileBackedOutputStream;
import io.delta.storage.S3SingleDriverLogStore;
import io.dovetail.table.DataErrors;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.storage.DelegatingLogStore;
import org.apache.spark.sql.delta.storage.LogStore;
import org.apache.spark.sql.delta.storage.LogStoreAdaptor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delta's log on S3. Delta's default checks that a version is absent and then writes it, which is
 * exclusive only within a JVM. This store commits with a conditional create. In a bucket without
 * one, it behaves as Delta's default.
 */
public final class ConditionalLogStore extends S3SingleDriverLogStore {
  private static final Logger LOG = LoggerFactory.getLogger(ConditionalLogStore.class);

  private static final List<String> SCHEMES = List.of("s3", "s3a", "s3n");
  private static final String CLASS_SETTING = "delta.logStore.class";

  /** A larger log entry is buffered in a temporary file. */
  private static final int MAX_MEMORY_BUFFER_BYTES = 4 << 20;

  public ConditionalLogStore(Configuration conf) {
    super(conf);
  }

  /** Makes this the store for each S3 scheme for which the user has named none. */
  public static void install(SparkConf conf) {
    for (String scheme : SCHEMES) {
      String schemeSetting = "delta.logStore." + scheme + ".impl";
      if (Stream.of(schemeSetting, CLASS_SETTING)
          .noneMatch(key -> conf.contains(key) || conf.contains("spark." + key))) {
        conf.set("spark." + schemeSetting, ConditionalLogStore.class.getName());
      }
    }
  }

  /**
   * Throws {@code UNSAFE_LOG_STORE} if {@code log} uses this store in a bucket without conditional
   * creates. Only the first call for a bucket sends requests.
   */
  public static void checkAtomicCommit(DeltaLog log) {
    LogStore store =
        log.store() instanceof DelegatingLogStore delegating
            ? delegating.getDelegate(log.logPath())
            : log.store();
    if (store instanceof LogStoreAdaptor adaptor
        && adaptor.logStoreImpl() instanceof ConditionalLogStore) {
      // A probe under logPath would leave a directory marker, and Delta creates a table only in an
      // empty directory.
      Path table = log.dataPath();
      ConditionalCreateProbe.getUnsupportedReason(table, log::newDeltaHadoopConf)
          .ifPresent(reason -> {
            throw DataErrors.unsafeLogStore(table.toString(), table.toUri().getScheme(), reason);
          });
    }
  }

  @Override
  public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration conf)
      throws IOException {
    if (overwrite
        || ConditionalCreateProbe.getUnsupportedReason(path.getParent(), () -> conf).isPresent()) {
      super.write(path, lines, overwrite, conf);
      return;
    }
    // The upload starts once the iterator is exhausted, so one that fails publishes nothing. The
    // buffer also serves retries, and the comparison with the stored object.
    FileBackedOutputStream buffer = new FileBackedOutputStream(MAX_MEMORY_BUFFER_BYTES);
    try {
      try (Writer writer = new OutputStreamWriter(buffer, UTF_8)) {
        while (lines.hasNext()) {
          writer.append(lines.next()).append('\n');
        }
      }
      ConditionalCreate.createIfAbsent(path.getFileSystem(conf), path, buffer.asByteSource());
    } finally {
      deleteBuffer(buffer);
    }
  }

  /** Never fails, since the entry may have been committed. */
  private static void deleteBuffer(FileBackedOutputStream buffer) {
    try {
      buffer.reset();
    } catch (IOException e) {
      LOG.warn("Could not delete the temporary file of a log entry", e);
    }
  }
}
