package io.dovetail.plan;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.Seq;

/** Brings rows with equal values together in one partition, and sorts each partition. */
public final class ClusterAndSort extends PassThrough {
  /** In place of a partition count: Spark chooses, and may use any hash. */
  public static final int ANY_PARTITIONS = 0;

  private final Seq<Expression> clustering;
  private final int partitions;
  private final Seq<SortOrder> order;

  /**
   * Creates the node.
   *
   * @param partitions with a count, a row's partition is the bucket that its values hash to
   */
  public ClusterAndSort(
      LogicalPlan child, Seq<Expression> clustering, int partitions, Seq<SortOrder> order) {
    super(child);
    this.clustering = clustering;
    this.partitions = partitions;
    this.order = order;
  }

  public static ClusterAndSort of(
      LogicalPlan child, List<? extends Expression> clustering, List<SortOrder> order) {
    return new ClusterAndSort(child, Scala.<Expression>seq(clustering), ANY_PARTITIONS, seq(order));
  }

  public Seq<Expression> clustering() {
    return clustering;
  }

  public int partitions() {
    return partitions;
  }

  public Seq<SortOrder> order() {
    return order;
  }

  @Override
  public List<Object> args() {
    return List.of(child(), clustering, partitions, order);
  }
}
