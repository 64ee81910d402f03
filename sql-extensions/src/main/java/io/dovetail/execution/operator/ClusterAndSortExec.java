package io.dovetail.execution.operator;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.runtime.Rdds;
import io.dovetail.shim.ExecutionShims;
import io.dovetail.shuffle.RowBlocks;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Demands a distribution, for which Spark adds a shuffle where one is needed, and sorts rows that
 * are not in order already. Spark's own sort would compile code and clear up to 64 MB for a few
 * rows.
 */
public final class ClusterAndSortExec extends PassThroughExec {
  private static final long serialVersionUID = 1;

  private final Seq<Expression> clustering;
  private final Seq<SortOrder> order;

  public ClusterAndSortExec(SparkPlan child, Seq<Expression> clustering, Seq<SortOrder> order) {
    super(child);
    this.clustering = clustering;
    this.order = order;
  }

  @Override
  public List<Object> args() {
    return List.of(child(), clustering, order);
  }

  @Override
  public Seq<Distribution> requiredChildDistribution() {
    return seq(ExecutionShims.clusterByAnyKeys(clustering));
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return order;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    if (SortOrder.orderingSatisfies(child().outputOrdering(), order)) {
      return child().execute();
    }
    StructType fields = schema();
    List<SortOrder> bound = Expressions.bindOrder(list(order), list(output()));
    return Rdds.mapPartitions(
        child().execute(),
        InternalRow.class,
        (partition, rows) -> RowBlocks.sort(rows, fields, bound));
  }
}
