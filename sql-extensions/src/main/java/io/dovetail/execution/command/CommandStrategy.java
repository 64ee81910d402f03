package io.dovetail.execution.command;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.execution.operator.BucketExchangeExec;
import io.dovetail.execution.operator.ClusterAndSortExec;
import io.dovetail.execution.operator.DeduplicateSortedExec;
import io.dovetail.plan.ClusterAndSort;
import io.dovetail.plan.CreateColumnTableAs;
import io.dovetail.plan.DeduplicateSorted;
import io.dovetail.plan.WriteRows;
import org.apache.spark.sql.catalyst.plans.logical.DescribeRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.commands.OptimizeTableCommand;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/** Plans our statements, and the operators that they are made of. */
public final class CommandStrategy extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof WriteRows write) {
      return seq(new WriteRowsExec(new WriteRowsExec.Statement(write)));
    }
    if (plan instanceof CreateColumnTableAs create) {
      return seq(
          new CreateColumnTableAsExec(
              create.definition(), new CreateColumnTableAsExec.Rows(create.query())));
    }
    if (plan instanceof OptimizeTableCommand optimize) {
      return seq(OptimizeExec.of(SparkSession.active(), optimize).stream().toList());
    }
    if (plan instanceof DescribeRelation describe) {
      return seq(DescribeExec.of(describe).stream().toList());
    }
    if (plan instanceof ClusterAndSort arrange) {
      SparkPlan child = planLater(arrange.child());
      return seq(
          arrange.partitions() == ClusterAndSort.ANY_PARTITIONS
              ? new ClusterAndSortExec(child, arrange.clustering(), arrange.order())
              : new BucketExchangeExec(
                  arrange.clustering(), arrange.partitions(), arrange.order(), child));
    }
    if (plan instanceof DeduplicateSorted one) {
      return seq(new DeduplicateSortedExec(planLater(one.child()), one.rule()));
    }
    return seq();
  }
}
