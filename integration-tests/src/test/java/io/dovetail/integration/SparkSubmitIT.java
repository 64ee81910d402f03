package io.dovetail.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark's own {@code SparkSubmit}, from the Maven jars of the version that was built. */
class SparkSubmitIT {
  @TempDir Path directory;

  /** Spark, Delta and Hive, without any module of this project. */
  private static String getSparkClasspath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry ->
            entry.endsWith(".jar") && !Path.of(entry).getFileName().toString().contains("dovetail"))
        .collect(Collectors.joining(File.pathSeparator));
  }

  private Program createSubmit() {
    return Packaged.createJvm(directory, getSparkClasspath(), "org.apache.spark.deploy.SparkSubmit")
        .arguments("--master", "local[2]", "--conf", "spark.ui.enabled=false");
  }

  @Test
  void runsAJavaJob() throws Exception {
    String classes = directory.resolve("classes").toString();
    Path job = directory.resolve("job.jar");
    Distribution.runJdkTool(
        "javac",
        "--release",
        "17",
        "-proc:none",
        "-cp",
        Packaged.JAR + File.pathSeparator + Packaged.classpath(),
        "-d",
        classes,
        Packaged.example("StockJob.java").toString());
    Distribution.runJdkTool("jar", "-cf", job.toString(), "-C", classes, ".");
    Program submit =
        createSubmit()
            .arguments("--conf", "spark.sql.extensions=io.dovetail.DovetailExtensions")
            .arguments(
                "--conf",
                "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog")
            .arguments("--jars", Packaged.JAR, "--class", "StockJob", job);
    assertThat(submit.run().success().replace(" ", ""))
        .contains("|1|bolt|10|\n|2|nut|25|\n|3|washer|7|");
  }

  @Test
  void runsAScriptOnAHiveMetastore() throws Exception {
    Program submit =
        createSubmit()
            .arguments(
                "--conf",
                "spark.sql.catalogImplementation=hive",
                Packaged.JAR,
                Packaged.example("orders.sql"));
    assertThat(submit.run().success().replace(" ", "")).contains("|Chen|79.80|");
  }
}
