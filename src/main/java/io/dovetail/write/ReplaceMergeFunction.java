package io.dovetail.write;

import io.dovetail.compat.Expressions;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Or;

/** An incoming row replaces the stored row whole, unless that has a greater sequence value. */
record ReplaceMergeFunction(List<Integer> sequenceColumns) implements MergeFunction {
  @Override
  public List<Integer> getOrderingColumns() {
    return sequenceColumns;
  }

  @Override
  public boolean acceptsIncoming(int storedToIncoming) {
    return storedToIncoming <= 0;
  }

  @Override
  public Expression acceptsIncoming(
      List<? extends Expression> stored, List<? extends Expression> incoming) {
    return Expressions.pairwise(
        stored,
        incoming,
        (storedValue, incomingValue) ->
            new Or(new IsNull(storedValue), new GreaterThanOrEqual(incomingValue, storedValue)));
  }
}
