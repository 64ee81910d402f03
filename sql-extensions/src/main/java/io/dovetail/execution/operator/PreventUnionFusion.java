package io.dovetail.execution.operator;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Scala;
import io.dovetail.plan.OrderedSink;
import java.util.UUID;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.SparkPartitionID;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;

/**
 * Keeps a union out of whole-stage code generation in a stream that writes to an {@link
 * OrderedSink}. A fused union selects its input by the partition index, which that sink changes.
 */
public final class PreventUnionFusion extends ColumnarRule {
  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return plan.transformUp(
            Scala.rewrite(node ->
                node instanceof UnionExec
                        && node instanceof CodegenSupport
                        && feedsOrderedSink(node)
                    ? node.mapChildren(PreventUnionFusion::addBarrier)
                    : node));
      }
    };
  }

  private static boolean feedsOrderedSink(SparkPlan union) {
    String queryId = union.sparkContext().getLocalProperty(StreamExecution.QUERY_ID_KEY());
    StreamExecution query =
        queryId == null
            ? null
            : union.session().sharedState().activeStreamingQueries().get(UUID.fromString(queryId));
    return query != null && query.sink() instanceof OrderedSink;
  }

  /** Spark fuses no union whose input reads the partition index. The filter keeps every row. */
  private static SparkPlan addBarrier(SparkPlan input) {
    return new FilterExec(
        new GreaterThanOrEqual(new SparkPartitionID(), Expressions.literal(0)), input);
  }
}
