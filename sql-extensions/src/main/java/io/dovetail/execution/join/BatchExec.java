package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.ColumnarNode;
import io.dovetail.compat.Scala;
import io.dovetail.merge.SortKey;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.collection.immutable.Seq;

/** Base of the operators that pass sorted batches on. */
abstract class BatchExec extends ColumnarNode {
  private final SQLMetric rows = SQLMetrics.createMetric(sparkContext(), "number of output rows");

  SQLMetric rows() {
    return rows;
  }

  /** Where some columns are in an operator's batches. */
  static SortKey sortKey(SparkPlan operator, Seq<Attribute> keys) {
    List<ExprId> columns = list(operator.output()).stream().map(Attribute::exprId).toList();
    return SortKey.of(
        operator.schema(), list(keys).stream().map(key -> columns.indexOf(key.exprId())).toList());
  }

  @Override
  public final scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(Map.of("numOutputRows", rows));
  }
}
