package io.dovetail.runner;

import io.dovetail.DovetailExtensions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilder;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;

/** The Spark session of one run. What {@code spark-submit} or the user has set is left as it is. */
final class RunnerSession implements AutoCloseable {
  private static final String EXTENSIONS = "spark.sql.extensions";
  private static final String WAREHOUSE = "spark.sql.warehouse.dir";
  private static final String DELTA_CATALOG = "org.apache.spark.sql.delta.catalog.DeltaCatalog";

  private final SparkSession spark;
  private final Optional<Warehouse> warehouse;

  private RunnerSession(SparkSession spark, Optional<Warehouse> warehouse) {
    this.spark = spark;
    this.warehouse = warehouse;
  }

  static RunnerSession start(Arguments arguments) throws IOException {
    if (!arguments.verbose()) {
      silenceLog();
    }
    if (!Utils.classIsLoadable(DELTA_CATALOG)) {
      throw UsageException.deltaMissing();
    }
    SparkConf conf = conf(arguments);
    boolean hasMetastore = conf.get("spark.sql.catalogImplementation", "").equals("hive");
    Optional<Warehouse> warehouse = Optional.empty();
    if (arguments.warehouse().isPresent()) {
      Path directory = Files.createDirectories(arguments.warehouse().get()).toRealPath();
      conf.set(WAREHOUSE, directory.toString());
      warehouse = hasMetastore ? Optional.empty() : Optional.of(new Warehouse(directory));
    } else if (!hasMetastore && Utils.isLocalMaster(conf) && !conf.contains(WAREHOUSE)) {
      // Spark removes this directory when the JVM ends.
      conf.set(WAREHOUSE, Utils.createTempDir().toString());
    }
    SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
    try {
      if (warehouse.isPresent()) {
        warehouse.get().restore(spark.sharedState().externalCatalog());
      }
    } catch (RuntimeException e) {
      spark.stop();
      throw e;
    }
    Path directory = arguments.script().orElse(Path.of("stdin")).toAbsolutePath().getParent();
    spark.conf().set("scriptDir", String.valueOf(directory).replaceAll("['\\\\]", "\\\\$0"));
    return new RunnerSession(spark, warehouse);
  }

  SparkSession spark() {
    return spark;
  }

  void saveCatalog() throws IOException {
    if (warehouse.isPresent()) {
      warehouse.get().save(spark.sharedState().externalCatalog());
    }
  }

  @Override
  public void close() throws IOException {
    spark.stop();
    if (warehouse.isPresent()) {
      warehouse.get().close();
    }
  }

  private static SparkConf conf(Arguments arguments) {
    SparkConf conf = new SparkConf();
    arguments.settings().forEach(conf::set);
    if (!conf.contains("spark.master")) {
      int cores = Runtime.getRuntime().availableProcessors();
      conf.setMaster("local[*]")
          .setIfMissing("spark.driver.host", "127.0.0.1")
          .setIfMissing("spark.driver.bindAddress", "127.0.0.1")
          .setIfMissing("spark.ui.enabled", "false")
          .setIfMissing("spark.sql.shuffle.partitions", String.valueOf(4 * cores))
          .setIfMissing("spark.databricks.delta.snapshotPartitions", String.valueOf(cores));
    }
    String extensions = conf.get(EXTENSIONS, "");
    String ours = DovetailExtensions.class.getName();
    if (!extensions.contains(ours)) {
      conf.set(EXTENSIONS, extensions.isBlank() ? ours : extensions + "," + ours);
    }
    return conf.setIfMissing("spark.app.name", "Dovetail")
        .setIfMissing("spark.sql.catalog.spark_catalog", DELTA_CATALOG);
  }

  /** Leaves only our own warnings, which tell of upkeep that failed. */
  private static void silenceLog() {
    ConfigurationBuilder<?> log = ConfigurationBuilderFactory.newConfigurationBuilder();
    log.add(
        log.newAppender("console", "Console")
            .addAttribute("target", "SYSTEM_ERR")
            .add(log.newLayout("PatternLayout").addAttribute("pattern", "warning: %m%n%ex{0}")));
    log.add(log.newRootLogger(Level.OFF).add(log.newAppenderRef("console")));
    log.add(log.newLogger("io.dovetail", Level.WARN));
    Configurator.reconfigure(log.build());
  }
}
