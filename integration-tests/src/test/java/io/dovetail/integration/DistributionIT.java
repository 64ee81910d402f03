package io.dovetail.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each way of launching Spark, on a real distribution, with the packaged jar and the examples. It
 * runs in the profile {@code distribution}, with Spark on Java 17; see {@code .ci/run}.
 */
class DistributionIT {
  private static final String STOCK_ROWS = "|1|bolt|10|\n|2|nut|25|\n|3|washer|7|";

  @TempDir Path directory;
  private Distribution distribution;
  private Path jar;

  @BeforeEach
  void copyJar() throws IOException {
    distribution = new Distribution(directory);
    jar = Files.copy(Packaged.JAR, directory.resolve("dovetail.jar"));
  }

  @Test
  void javaJob() throws Exception {
    String classes = directory.resolve("classes").toString();
    Path job = directory.resolve("job.jar");
    String source = Packaged.example("StockJob.java").toString();
    String classpath = jar + File.pathSeparator + Packaged.classpath();
    Distribution.runJdkTool(
        "javac", "--release", "17", "-proc:none", "-cp", classpath, "-d", classes, source);
    Distribution.runJdkTool("jar", "-cf", job.toString(), "-C", classes, ".");
    assertThat(output(withJars("spark-submit").arguments("--class", "StockJob", job)))
        .contains(STOCK_ROWS);
  }

  @Test
  void pythonJobWithPackagesFromALocalRepository() throws Exception {
    Program submit =
        distribution
            .createConfiguredLauncher("spark-submit")
            .arguments("--jars", Distribution.getDeltaJars())
            .arguments("--packages", "io.dovetail:" + Packaged.ARTIFACT + ":" + Packaged.VERSION)
            .arguments("--conf", "spark.jars.ivySettings=" + localRepository())
            .arguments("--conf", "spark.jars.ivy=" + directory.resolve("ivy"))
            .arguments(Packaged.example("stock_job.py"));
    assertThat(output(submit)).contains(STOCK_ROWS);
  }

  @Test
  void scriptRunnerNeedsNoSettings() throws Exception {
    Program submit =
        distribution
            .createLauncher("spark-submit")
            .arguments("--jars", Distribution.getDeltaJars(), jar);
    assertThat(output(submit.arguments(Packaged.example("orders.sql")))).contains("|Chen|79.80|");
  }

  /** Separate executors show what {@code local} hides: they share no memory with the driver. */
  @Test
  void writesAndJoinsOnTwoExecutorProcesses() throws Exception {
    Path script =
        Files.writeString(
            directory.resolve("cluster.sql"),
            """
            CREATE TABLE a USING column OPTIONS (key_columns 'k') AS SELECT id AS k, 0 AS v FROM range(100000);
            CREATE TABLE b USING column OPTIONS (key_columns 'k') AS SELECT id * 2 AS k, 1 AS w FROM range(100000);
            SET spark.sql.autoBroadcastJoinThreshold=-1;
            PUT INTO a SELECT id, 1 FROM range(90000, 120000);
            UPDATE a SET v = v + w FROM b WHERE a.k = b.k;
            UPDATE a SET v = 10 WHERE k IN (SELECT id FROM range(3));
            UPDATE a SET k = -k WHERE k = 1;
            MERGE INTO a USING b ON a.k = b.k WHEN MATCHED AND a.k >= 110000 THEN DELETE
              WHEN NOT MATCHED THEN INSERT (k, v) VALUES (b.k, b.w);
            DELETE FROM a WHERE k >= 110000;
            SELECT count(*), sum(v), min(k) FROM a;
            SELECT count(*), sum(v) FROM ej(a, b, `k);
            SELECT k, v FROM sej(a, b, `k) LIMIT 1;
            """);
    Program submit =
        distribution
            .createLauncher("spark-submit")
            .environment("SPARK_SCALA_VERSION", "2.13")
            .arguments(
                "--master",
                "local-cluster[2,1,1024]",
                "--jars",
                Distribution.getDeltaJars(),
                jar,
                script);
    assertThat(output(submit)).contains("|110000|75028|-1|", "|55000|65018|", "|0|10|");
  }

  @Test
  void sparkShell() throws Exception {
    String script = Files.readString(Packaged.example("stock.scala"));
    String merge =
        """
        spark.sql("CREATE TABLE m USING column OPTIONS (key_columns 'id') AS FROM range(2)")
        val into = io.delta.tables.DeltaTable.forName("m").as("t")
        into.merge(spark.range(5).toDF.as("s"), "t.id = s.id").whenNotMatched.insertAll.execute()
        spark.sql("SELECT 'merged', sum(live_rows), sum(foreign_files) FROM dovetail_health('m')").show()
        """;
    assertThat(output(withJars("spark-shell").input(script + merge)))
        .contains(STOCK_ROWS, "|merged|5|0|");
  }

  @Test
  void tablesAndViewsSurviveARestartFromSparkSqlToPyspark() throws Exception {
    Path script =
        Files.writeString(
            directory.resolve("create.sql"),
            """
            CREATE TABLE a (id INT, x STRING) USING column OPTIONS (key_columns 'id');
            CREATE TABLE b USING column OPTIONS (key_columns 'id') AS SELECT 1 AS id, 'b' AS x;
            PUT INTO a VALUES (1, 'old'), (2, 'other');
            CREATE TABLE r (id INT PRIMARY KEY, price DECIMAL, note CLOB) USING row OPTIONS ();
            DELETE FROM a SELECT * FROM r;
            TRUNCATE TABLE IF EXISTS absent;
            CREATE VIEW v AS SELECT * FROM ej(a, b, `id);
            SELECT * FROM v;
            """);
    assertThat(output(withJars("spark-sql").arguments("-f", script))).contains("1\told\tb");
    String session =
        """
        spark.sql("PUT INTO a VALUES (?, ?)", args=[1, "new"])
        spark.sql("UPDATE b SET x = a.x FROM a WHERE a.id = b.id + 1")
        spark.table("v").show()
        stream = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", 1).load()
        rows = stream.selectExpr("value AS id", "'sunk' AS x")
        sink = rows.writeStream.format("column").option("tableName", "a")
        sink.option("checkpointLocation", "offsets").trigger(once=True).start().awaitTermination()
        spark.table("a").show()
        spark.sql("CREATE TABLE p USING delta PARTITIONED BY (x) AS SELECT * FROM b")
        spark.sql("ALTER TABLE p SET TBLPROPERTIES ('dovetail.key_columns' = 'id')")
        spark.sql("OPTIMIZE p FULL")
        upsert = "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        spark.sql("MERGE INTO p USING (SELECT * FROM a WHERE id < :n) s ON p.id = s.id " + upsert, {"n": 9})
        spark.sql("DESCRIBE EXTENDED p").show(99)
        spark.sql("SELECT 'health', sum(live_rows), sum(foreign_files) FROM dovetail_health('p')").show()
        events = spark.sql("VALUES (1, 5, 1), (1, 4, 1), (2, 9, 2), (3, 1, 0) v(id, at, _eventType)")
        events.coalesce(1).write.parquet("events")
        writer = spark.sql("VALUES (2, 1) v(id, at)").write.format("column")
        writer.options(key_columns="id", sequence_column="at").save("kept")
        changes = spark.readStream.schema(events.schema).parquet("events").writeStream
        changes.format("column").option("checkpointLocation", "more").trigger(once=True).start("kept").awaitTermination()
        spark.read.format("column").load("kept").writeTo("w").using("column").option("key_columns", "id").create()
        spark.sql("VALUES (4, 0)").write.insertInto("w")
        spark.conf.set("spark.databricks.delta.write.txnAppId", "loader")
        spark.conf.set("spark.databricks.delta.write.txnVersion", 1)
        twice = [spark.sql("PUT INTO w SELECT id, at + 10 FROM w") for _ in range(2)]
        spark.sql("SELECT 'kept', count(*), sum(at) FROM w").show()
        import json, urllib.request
        context = spark.sparkContext
        context._jsc.sc().listenerBus().waitUntilEmpty()
        tab = f"{context.uiWebUrl}/api/v1/applications/{context.applicationId}/sql?length=999"
        queries = json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(tab))
        merges = [q["nodes"] for q in queries if "MERGE p" in q["planDescription"].splitlines()[0]]
        print("tab", [n["nodeName"] for nodes in merges for n in nodes][-3:], merges[0][-1]["metrics"])
        """;
    // Without a terminal, Python has to be told to act as a shell.
    Program shell =
        withJars("pyspark")
            .environment("PYSPARK_DRIVER_PYTHON_OPTS", "-i")
            .arguments("--conf", "spark.ui.enabled=true", "--conf", "spark.ui.port=0");
    assertThat(output(shell.input(session)))
        .contains("|id|x|b_x|", "|1|new|other|", "|0|sunk|")
        .contains("|KeyColumns|id|", "|WrittenBy|thebucketwriter|", "|health|3|0|", "|kept|3|36|")
        .contains(
            "'MERGEp','BucketWrite']",
            "'rowsinserted','value':'2'",
            "'committime'",
            "'filesprobed'",
            "'filesskipped'");
  }

  @Test
  void notebookOnAConnectServer() throws Exception {
    try (var server = distribution.startConnectServer(jar)) {
      Path notebook = Files.copy(Packaged.example("stock.ipynb"), directory.resolve("stock.ipynb"));
      distribution
          .createProgram("jupyter")
          .environment("SPARK_REMOTE", server.getUrl())
          .environment("JUPYTER_DATA_DIR", directory.resolve("jupyter"))
          .environment("IPYTHONDIR", directory.resolve("ipython"))
          .arguments("execute", "--inplace", notebook)
          .run()
          .success();
      StringBuilder printed = new StringBuilder();
      for (JsonNode text : new ObjectMapper().readTree(notebook.toFile()).findValues("text")) {
        text.forEach(line -> printed.append(line.asText()));
      }
      assertThat(printed.toString().replace(" ", "")).contains(STOCK_ROWS);
    }
  }

  @Test
  void aFreshCloneBuildsAndRunsTheExampleTwice() throws Exception {
    new Program(directory, "git")
        .arguments("clone", "--quiet", "file://" + Packaged.ROOT, "a clone")
        .run()
        .success();
    Path clone = directory.resolve("a clone");
    Program example =
        new Program(clone, clone.resolve("dovetail"))
            .environment("DOVETAIL_JAVA_OPTS", Packaged.QUICK_JVM)
            .arguments("--warehouse", "kept", "examples/orders.sql");
    // The first run has a terminal, on which the statements of a cold JVM show their progress.
    Program onTerminal =
        new Program(clone, Distribution.BIN.resolve("python"))
            .environment("DOVETAIL_JAVA_OPTS", Packaged.QUICK_JVM)
            .arguments("-c", "import pty, sys; pty.spawn(sys.argv[1:])", clone.resolve("dovetail"))
            .arguments("--warehouse", "kept", "examples/orders.sql");
    assertThat(output(onTerminal)).contains("|Chen|79.80|", "runningfor1s");
    Program.Outcome again = example.run();
    assertThat(again.success().replace(" ", "")).contains("|Chen|79.80|");
    assertThat(again.err()).isEmpty();
  }

  /** Lays the jar out as {@code mvn install} would, and returns Ivy settings that look there. */
  private Path localRepository() throws IOException {
    install(Packaged.ARTIFACT, "jar", jar);
    install(
        Packaged.ARTIFACT,
        "pom",
        Packaged.ROOT.resolve("bundle/target/pom-" + Packaged.SPARK_MINOR + ".xml"));

    return Files.writeString(
        directory.resolve("ivy.xml"),
        """
        <ivysettings>
          <settings defaultResolver="local"/>
          <resolvers>
            <chain name="local">
              <ibiblio name="built" m2compatible="true" root="%s"/>
              <ibiblio name="maven" m2compatible="true" root="%s"/>
            </chain>
          </resolvers>
        </ivysettings>
        """
            .formatted(
                directory.resolve("repository").toUri(),
                Path.of(System.getProperty("maven.repository")).toUri()));
  }

  private void install(String artifact, String type, Path file) throws IOException {
    Path folder = directory.resolve("repository/io/dovetail/" + artifact + "/" + Packaged.VERSION);
    Files.createDirectories(folder);
    Files.copy(file, folder.resolve(artifact + "-" + Packaged.VERSION + "." + type));
  }

  private Program withJars(String launcher) throws IOException {
    return distribution.createLauncherWithJars(launcher, jar);
  }

  /** Without the blanks that align a table. */
  private static String output(Program program) throws IOException, InterruptedException {
    return program.run().success().replace(" ", "");
  }

  @Test
  void bucketsReturnToTheirExecutorsAndOutliveOne() throws Exception {
    Path job = Packaged.ROOT.resolve("integration-tests/src/test/resources/lose_an_executor.py");
    Program submit =
        withJars("spark-submit")
            .environment("SPARK_SCALA_VERSION", "2.13")
            .arguments("--master", "local-cluster[2,1,1024]")
            .arguments("--conf", "spark.executor.extraJavaOptions=" + Packaged.QUICK_JVM)
            .arguments("--conf", "spark.ui.enabled=true", "--conf", "spark.ui.port=0")
            .arguments("--conf", "spark.python.use.daemon=false", job);
    assertThat(output(submit))
        .contains("placements1executors2", "lookups1", "killedTrue", "|200000|200000|500000|");
  }
}
