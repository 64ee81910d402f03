package io.dovetail;

import io.dovetail.compat.Scala;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.classic.SparkSession;

/** The one Spark context that all tests of a JVM share. */
public final class TestSpark {
  private static final AtomicInteger DATABASES = new AtomicInteger();
  private static final SparkSession ROOT = start();

  private TestSpark() {}

  /** A session with the extension and default settings, in a new empty database. */
  public static SparkSession session() {
    SparkSession session = ROOT.newSession();
    activate(session);
    String database = "db" + DATABASES.incrementAndGet();
    session.sql("CREATE DATABASE " + database);
    session.sql("USE " + database);
    return session;
  }

  /** A session on the same catalog with exactly these extensions. */
  @SafeVarargs
  public static SparkSession sessionWith(Consumer<SparkSessionExtensions>... extensions) {
    SparkSessionExtensions all = new SparkSessionExtensions();
    for (Consumer<SparkSessionExtensions> extension : extensions) {
      extension.accept(all);
    }
    SparkSession session =
        new SparkSession(
            ROOT.sparkContext(),
            Scala.some(ROOT.sharedState()),
            Scala.none(),
            all,
            Scala.map(Map.<String, String>of()),
            Scala.map(Map.<String, String>of()));
    activate(session);
    return session;
  }

  /** Stock Delta without our extension, in the current database of another session. */
  public static SparkSession stockDelta(SparkSession beside) {
    SparkSession session = sessionWith(new io.delta.sql.DeltaSparkSessionExtension()::apply);
    session.sql("USE " + beside.catalog().currentDatabase());
    return interpreting(session);
  }

  /**
   * Turns Spark's code generation off. Delta's own jobs on a small table spend much of their time
   * on it.
   */
  public static SparkSession interpreting(SparkSession session) {
    session.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    return session;
  }

  /** A statement's rows in result order, each as {@code a | b}. */
  public static List<String> rows(SparkSession session, String sql) {
    return rows(session.sql(sql));
  }

  public static List<String> rows(Dataset<Row> result) {
    return result.collectAsList().stream().map(row -> row.mkString(" | ")).toList();
  }

  private static void activate(SparkSession session) {
    SparkSession.setActiveSession(session);
  }

  private static SparkSession start() {
    try {
      Files.createDirectories(Paths.get("target"));
      String warehouse =
          Files.createTempDirectory(Paths.get("target"), "warehouse").toAbsolutePath().toString();
      return SparkSession.builder()
          .master(System.getProperty("dovetail.master", "local[2]"))
          .withExtensions(extensions -> {
            new DovetailExtensions().apply(extensions);
            return scala.runtime.BoxedUnit.UNIT;
          })
          .config(
              "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
          .config("spark.sql.warehouse.dir", warehouse)
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.ui.enabled", "false")
          // Otherwise each session has a class loader of its own, and compiles all generated code
          // again.
          .config("spark.sql.artifact.isolation.enabled", "false")
          .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
          .config("spark.sql.shuffle.partitions", "3")
          // VACUUM runs this many tasks, 10,000 by default.
          .config("spark.sql.sources.parallelPartitionDiscovery.parallelism", "2")
          // Each job and each sort clears one of these, which are of 4 MB and up to 64 MB.
          .config("spark.broadcast.blockSize", "128k")
          .config("spark.buffer.pageSize", "2m")
          // The description of each query, for a UI that is off.
          .config("spark.sql.ui.explainMode", "simple")
          .config("spark.databricks.delta.snapshotPartitions", "1")
          .config("spark.hadoop.fs.counted.impl", "io.dovetail.faults.CountedFileSystem")
          .config("spark.delta.logStore.counted.impl", "io.delta.storage.S3SingleDriverLogStore")
          .config("spark.hadoop.fs.faulty.impl", "io.dovetail.faults.FaultyFileSystem")
          .config("spark.delta.logStore.faulty.impl", "io.delta.storage.LocalLogStore")
          .config("spark.delta.logStore.guarded.impl", "io.delta.storage.LocalLogStore")
          // For a master with executor processes.
          .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
          .config("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
          .config("spark.locality.wait", "0")
          .getOrCreate();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
