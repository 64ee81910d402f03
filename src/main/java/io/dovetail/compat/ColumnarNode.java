package io.dovetail.compat;

import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;

/** An operator that gives only batches. Spark turns them into rows where its parent needs those. */
public abstract class ColumnarNode extends PhysicalNode {
  @Override
  public final boolean supportsColumnar() {
    return true;
  }

  @Override
  public final RDD<InternalRow> doExecute() {
    throw new IllegalStateException(nodeName() + " gives only batches");
  }
}
