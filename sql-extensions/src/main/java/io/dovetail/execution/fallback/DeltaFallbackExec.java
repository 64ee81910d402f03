package io.dovetail.execution.fallback;

import io.dovetail.execution.operator.PassThroughExec;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;
import scala.collection.immutable.Seq;

/** Shows in EXPLAIN why Delta's operator, its child, reads or writes a column table. */
public final class DeltaFallbackExec extends PassThroughExec {
  private static final long serialVersionUID = 1;

  private final String reason;

  public DeltaFallbackExec(SparkPlan child, String reason) {
    super(child);
    this.reason = reason;
  }

  @Override
  public List<Object> args() {
    return List.of(child(), reason);
  }

  @Override
  public boolean supportsColumnar() {
    return child().supportsColumnar();
  }

  @Override
  public Option<Seq<String>> vectorTypes() {
    return child().vectorTypes();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return child().executeColumnar();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child().execute();
  }

  @Override
  public InternalRow[] executeCollect() {
    return child().executeCollect();
  }
}
