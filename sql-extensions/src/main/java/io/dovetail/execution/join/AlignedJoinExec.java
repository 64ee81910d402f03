package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.PhysicalNode;
import io.dovetail.compat.Scala;
import io.dovetail.shim.ExecutionShims;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.SortMergeJoinEvaluatorFactory;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * A merge join that asks less of its inputs' partitioning than Spark's, which would shuffle both
 * unless they are hashed on all the keys.
 */
public final class AlignedJoinExec extends PhysicalNode {
  /** What happens to the right side's rows of one key, which the join must keep. */
  public enum Matches {
    /**
     * They stay on the heap, as in Spark's merge join. Once exchanges and sorts are placed, {@link
     * FinishJoins} swaps that in, for its generated code.
     */
    ON_HEAP,
    /** Past a few thousand they go to Spark's managed memory, and from there to disk. */
    SPILLED
  }

  private static final int ROWS_ON_HEAP = 4096;

  private final SQLMetric rows = SQLMetrics.createMetric(sparkContext(), "number of output rows");
  private final SQLMetric spilled =
      SQLMetrics.createSizeMetric(sparkContext(), "spill size", /* initValue= */ -1);
  private final Matches matches;
  private final Seq<Expression> leftKeys;
  private final Seq<Expression> rightKeys;
  private final JoinType type;
  private final Option<Expression> condition;
  private final Integer hashedKeys;
  private final SparkPlan left;
  private final SparkPlan right;

  /**
   * Creates the join.
   *
   * @param hashedKeys the inputs must be hashed alike on so many leading keys; 0 if the caller has
   *     partitioned them alike by other means
   */
  public AlignedJoinExec(
      Seq<Expression> leftKeys,
      Seq<Expression> rightKeys,
      JoinType type,
      Option<Expression> condition,
      Integer hashedKeys,
      Matches matches,
      SparkPlan left,
      SparkPlan right) {
    this.leftKeys = leftKeys;
    this.rightKeys = rightKeys;
    this.type = type;
    this.condition = condition;
    this.hashedKeys = hashedKeys;
    this.matches = matches;
    this.left = left;
    this.right = right;
  }

  Matches matches() {
    return matches;
  }

  SortMergeJoinExec sparkJoin() {
    return new SortMergeJoinExec(
        leftKeys, rightKeys, type, condition, left, right, /* isSkewJoin= */ false);
  }

  @Override
  public Seq<Distribution> requiredChildDistribution() {
    if (hashedKeys == 0) {
      return super.requiredChildDistribution();
    }
    return seq(clustered(leftKeys), clustered(rightKeys));
  }

  private Distribution clustered(Seq<Expression> keys) {
    return ExecutionShims.clusterByAllKeys(seq(list(keys).subList(0, hashedKeys)));
  }

  @Override
  public Seq<Seq<SortOrder>> requiredChildOrdering() {
    return sparkJoin().requiredChildOrdering();
  }

  @Override
  public Partitioning outputPartitioning() {
    boolean alike =
        left.outputPartitioning().numPartitions() == right.outputPartitioning().numPartitions();
    return alike ? sparkJoin().outputPartitioning() : super.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return sparkJoin().outputOrdering();
  }

  @Override
  public Seq<Attribute> output() {
    return sparkJoin().output();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    SortMergeJoinEvaluatorFactory merge =
        ExecutionShims.createMergeJoinEvaluator(sparkJoin(), ROWS_ON_HEAP, rows, spilled);
    return left.execute()
        .zipPartitionsWithEvaluator(right.execute(), merge, Scala.classTag(InternalRow.class));
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(Map.of("numOutputRows", rows, "spillSize", spilled));
  }

  @Override
  public String simpleString(int maxFields) {
    return "%s %s, %s, %s%s"
        .formatted(
            nodeName(),
            leftKeys.mkString("[", ", ", "]"),
            rightKeys.mkString("[", ", ", "]"),
            type,
            condition.isEmpty() ? "" : ", " + condition.get());
  }

  @Override
  public List<Object> args() {
    return List.of(leftKeys, rightKeys, type, condition, hashedKeys, matches, left, right);
  }
}
