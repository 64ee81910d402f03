package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Scala;
import io.dovetail.execution.scan.Selection;
import io.dovetail.shim.PlanShims;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Rand;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;

/** Samples the keys of any plan, with one job that reads only what the keys need. */
record KeySample(SparkSession spark, LogicalPlan rows, List<Expression> keys)
    implements KeyRanges.Sampler {
  private static final double BYTES_TO_SHUFFLE = 4 << 20;
  private static final double MIN_SAMPLE_FRACTION = 0.005;

  @Override
  public List<InternalRow> sample(int size) {
    List<NamedExpression> columns = new ArrayList<>();
    keys.forEach(key -> columns.add(Expressions.named("key", key)));
    LogicalPlan sample = new Project(seq(columns), unwrapBroadcast(rows));
    // Only the size of a table is known well enough to thin it out first.
    if (Selection.of(rows).source().children().isEmpty()) {
      double share =
          Math.max(
              MIN_SAMPLE_FRACTION, BYTES_TO_SHUFFLE / rows.stats().sizeInBytes().doubleValue());
      sample = PlanShims.createSample(sample, Math.min(1, share));
    }
    List<NamedExpression> sampled = list(sample.output());
    Alias randomOrder =
        Expressions.named(
            "lot", new Rand(/* seed= */ Expressions.literal(1L), /* hideSeed= */ false));
    LogicalPlan drawn =
        new Sort(
            seq(Expressions.ascending(List.of(randomOrder.toAttribute()))),
            /* global= */ true,
            new Project(
                seq(Stream.concat(sampled.stream(), Stream.of(randomOrder)).toList()), sample),
            /* hint= */ Scala.none());
    LogicalPlan first =
        new GlobalLimit(
            Expressions.literal(size),
            new LocalLimit(Expressions.literal(size), new Project(seq(sampled), drawn)));
    return List.of(QueryExecution.prepareExecutedPlan(spark, first).executeCollect());
  }

  /** A broadcast stage cannot return rows, so the sample reads the plan that it was built from. */
  private static LogicalPlan unwrapBroadcast(LogicalPlan plan) {
    return EquiJoin.isBroadcastStage(plan)
        ? unwrapBroadcast(((LogicalQueryStage) plan).logicalPlan())
        : plan;
  }
}
