package io.dovetail.storage;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.dovetail.compat.Scala;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.spark.SparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * A table's directory and the Hadoop settings to reach it, in a form that is cheap to send to
 * tasks.
 */
public final class Storage implements Serializable {
  /** Broadcasting settings takes longer than a small statement, so equal ones are sent once. */
  private static final Cache<List<Object>, Broadcast<HadoopSettings>> BROADCASTS =
      CacheBuilder.newBuilder().maximumSize(16).build();

  private final URI root;
  private final SettingsSource settings;

  private interface SettingsSource extends Serializable {
    HadoopSettings value();
  }

  private Storage(URI root, SettingsSource settings) {
    this.root = root;
    this.settings = settings;
  }

  /** A directory that is used within this JVM, without a Spark session. */
  public static Storage of(Path root, Configuration conf) {
    HadoopSettings local = new HadoopSettings(entriesOf(conf));
    return new Storage(root.toUri(), () -> local);
  }

  public static Storage of(SparkSession spark, DeltaLog log) {
    SparkContext context = spark.sparkContext();
    Map<String, String> shared = entriesOf(context.hadoopConfiguration());
    String zone = spark.sessionState().conf().sessionLocalTimeZone();
    List<Object> key =
        List.of(
            context.applicationId(),
            context.startTime(),
            shared,
            zone,
            // These change from one statement to the next.
            spark
                .sessionState()
                .conf()
                .getAllConfs()
                .removed(DeltaSQLConf.DELTA_LAST_COMMIT_VERSION_IN_SESSION().key())
                .removed(DeltaSQLConf.DELTA_IDEMPOTENT_DML_TXN_VERSION().key()),
            log.options());
    Broadcast<HadoopSettings> settings =
        BROADCASTS
            .asMap()
            .computeIfAbsent(
                key,
                unused ->
                    context.broadcast(
                        settings(spark, log, zone), Scala.classTag(HadoopSettings.class)));
    return new Storage(log.dataPath().toUri(), settings::value);
  }

  /** The session's zone defaults to the driver's, which an executor may not share. */
  private static HadoopSettings settings(SparkSession spark, DeltaLog log, String zone) {
    Map<String, String> entries =
        entriesOf(spark.sessionState().newHadoopConfWithOptions(log.options()));
    entries.put(SQLConf.SESSION_LOCAL_TIMEZONE().key(), zone);
    return new HadoopSettings(entries);
  }

  private static Map<String, String> entriesOf(Configuration conf) {
    Map<String, String> entries = new HashMap<>(2 * conf.size());
    conf.forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
    return entries;
  }

  public Path root() {
    return new Path(root);
  }

  /** Shared: do not change it. */
  public Configuration conf() {
    return settings.value().conf();
  }

  /** The file's name in the {@link FileCache}, for these settings and the current user. */
  public FileCache.FileId getFileId(DataFile file) {
    try {
      return new FileCache.FileId(
          settings.value().credentialsDigest + UserGroupInformation.getCurrentUser().getUserName(),
          file.identity());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public FileSystem fileSystem(Path path) throws IOException {
    return LocalFiles.getFileSystem(path, conf());
  }

  /** A Parquet file whose length is known, so that opening it takes no status call. */
  public InputFile input(DataFile file) {
    return new InputFile() {
      @Override
      public long getLength() {
        return file.bytes();
      }

      @Override
      public SeekableInputStream newStream() throws IOException {
        FileSystem store = fileSystem(file.path());
        return file.isLocal()
            ? HadoopStreams.wrap(store.open(file.path()))
            : RemoteFile.open(store, file, getFileId(file));
      }

      @Override
      public String toString() {
        return file.path().toString();
      }
    };
  }

  public NewParquetFile output(Path path) throws IOException {
    return NewParquetFile.at(path, conf());
  }

  private static final class HadoopSettings implements Serializable {
    private final Map<String, String> entries;
    private final String credentialsDigest;
    private transient @Nullable Configuration conf;

    HadoopSettings(Map<String, String> entries) {
      this.entries = entries;
      Hasher hasher = Hashing.sha256().newHasher();
      new TreeMap<>(entries)
          .forEach((key, value) -> {
            if (mayHoldCredentials(key)) {
              hasher.putUnencodedChars(key + '\0' + value + '\0');
            }
          });
      credentialsDigest = hasher.hash().toString();
    }

    /** A file system may read any key but those that Spark SQL, Delta and Dovetail own. */
    private static boolean mayHoldCredentials(String key) {
      return key.startsWith("spark.sql.catalog.")
          || !(key.startsWith("spark.sql.")
              || key.startsWith("spark.databricks.delta.")
              || key.startsWith("spark.dovetail."));
    }

    synchronized Configuration conf() {
      if (conf == null) {
        conf = new Configuration(/* loadDefaults= */ false);
        entries.forEach(conf::set);
      }
      return conf;
    }
  }
}
