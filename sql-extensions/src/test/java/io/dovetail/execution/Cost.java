package io.dovetail.execution;

import static io.dovetail.compat.Scala.list;

import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.classic.SparkSession;

/** What Spark did for a statement. */
record Cost(int jobs, int tasks, long recordsShuffled, long rowsScanned) {
  private static final String MARK = "dovetail.test.cost";

  static Cost of(SparkSession spark, String statement) {
    SparkContext context = spark.sparkContext();
    String mark = UUID.randomUUID().toString();
    Set<Object> stages = new HashSet<>();
    long[] counts = new long[4];
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onJobStart(SparkListenerJobStart job) {
            if (mark.equals(job.properties().getProperty(MARK))) {
              counts[0]++;
              stages.addAll(list(job.stageIds()));
            }
          }

          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            if (stages.contains(task.stageId())) {
              TaskMetrics metrics = task.taskMetrics();
              counts[1]++;
              counts[2] += metrics.shuffleWriteMetrics().recordsWritten();
              counts[3] += metrics.inputMetrics().recordsRead();
            }
          }
        };
    context.addSparkListener(listener);
    context.setLocalProperty(MARK, mark);
    try {
      spark.sql(statement).collectAsList();
      context.listenerBus().waitUntilEmpty();
    } catch (TimeoutException e) {
      throw new AssertionError(e);
    } finally {
      context.setLocalProperty(MARK, null);
      context.removeSparkListener(listener);
    }
    return new Cost((int) counts[0], (int) counts[1], counts[2], counts[3]);
  }
}
