package io.dovetail.shim;

import io.dovetail.compat.Scala;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.util.RebaseDateTime.RebaseSpec;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.execution.LogicalRDD$;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFilters;
import org.apache.spark.sql.execution.joins.SortMergeJoinEvaluatorFactory;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.immutable.Seq;

/** The operators and readers whose constructors changed in Spark 4.3. */
public final class ExecutionShims {
  private static final int MAX_IN_VALUES = 10;

  private ExecutionShims() {}

  /** Rows with equal keys in one partition, which may be hashed on fewer of the keys. */
  public static Distribution clusterByAnyKeys(Seq<Expression> keys) {
    return new ClusteredDistribution(
        keys, /* requireAllClusterKeys= */ false, /* requiredNumPartitions= */ Scala.none());
  }

  public static Distribution clusterByAllKeys(Seq<Expression> keys) {
    return new ClusteredDistribution(
        keys, /* requireAllClusterKeys= */ true, /* requiredNumPartitions= */ Scala.none());
  }

  /** Runs a merge join that spills the matches of one key past {@code maxRowsOnHeap}. */
  public static SortMergeJoinEvaluatorFactory createMergeJoinEvaluator(
      SortMergeJoinExec join, int maxRowsOnHeap, SQLMetric outputRows, SQLMetric spillSize) {
    return new SortMergeJoinEvaluatorFactory(
        join.leftKeys(),
        join.rightKeys(),
        join.joinType(),
        join.condition(),
        join.left(),
        join.right(),
        join.output(),
        maxRowsOnHeap,
        join.conf().sortMergeJoinExecBufferSpillThreshold(),
        join.conf().sortMergeJoinExecBufferSpillSizeThreshold(),
        outputRows,
        spillSize,
        /* onlyBufferFirstMatchedRow= */ false);
  }

  public static ParquetFilters createParquetFilters(MessageType schema, RebaseSpec calendar) {
    return new ParquetFilters(
        schema,
        /* pushDownDate= */ true,
        /* pushDownTimestamp= */ true,
        /* pushDownDecimal= */ true,
        /* pushDownStringPredicate= */ true,
        MAX_IN_VALUES,
        /* caseSensitive= */ false,
        calendar);
  }

  /** A leaf for the rows of a micro-batch, with the batch's partitioning and statistics. */
  public static LogicalPlan createBatchLeaf(Dataset<?> batch) {
    return LogicalRDD$.MODULE$.fromDataset(
        batch.queryExecution().toRdd(), batch, /* isStreaming= */ false);
  }
}
