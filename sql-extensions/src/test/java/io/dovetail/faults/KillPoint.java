package io.dovetail.faults;

import io.dovetail.CommitStep;
import io.dovetail.faults.FaultyFileSystem.Step;
import io.dovetail.log.Checkpoints;
import java.nio.file.Path;
import org.apache.spark.sql.classic.SparkSession;

/** The places in a write at which a process can be held, to be killed there. */
enum KillPoint {
  AFTER_A_DATA_FILE,
  AFTER_THE_VECTORS,
  BEFORE_THE_LOG_ENTRY,
  AFTER_THE_LOG_ENTRY,
  IN_A_CHECKPOINT,
  IN_COMPACTION;

  private static final String PUT = "PUT INTO %s VALUES (1, 11), (4, 40)";

  /** Runs a write on the table in a folder, and calls {@code stop} at this point of it. */
  void reach(SparkSession spark, Path directory, Runnable stop) {
    switch (this) {
      case AFTER_A_DATA_FILE -> atFile(spark, PUT, directory, Step.CLOSED, "part-", stop);
      case AFTER_THE_VECTORS -> atFile(spark, PUT, directory, Step.CLOSED, "deletion_vector", stop);
      case IN_A_CHECKPOINT -> atFile(spark, PUT, directory, Step.WRITE, "checkpoint", stop);
      case IN_COMPACTION -> atFile(spark, "OPTIMIZE %s", directory, Step.WRITE, "part-", stop);
      case BEFORE_THE_LOG_ENTRY ->
          atCommit(spark, directory, CommitStep.BEFORE_THE_LOG_ENTRY, stop);
      case AFTER_THE_LOG_ENTRY -> atCommit(spark, directory, CommitStep.AFTER_THE_LOG_ENTRY, stop);
    }
  }

  private static void atCommit(SparkSession spark, Path directory, CommitStep step, Runnable stop) {
    step.during(() -> spark.sql(PUT.formatted(DirectoryTest.name(directory))), stop);
  }

  private static void atFile(
      SparkSession spark,
      String statement,
      Path directory,
      Step expected,
      String name,
      Runnable stop) {
    FaultyFileSystem.during(
        directory,
        (step, file) -> {
          if (step == expected && file.contains(name)) {
            stop.run();
          }
        },
        () -> {
          spark.sql(statement.formatted(FaultyFileSystem.table(directory)));
          Checkpoints.awaitIdle();
        });
  }
}
