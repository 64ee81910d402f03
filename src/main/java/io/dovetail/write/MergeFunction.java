package io.dovetail.write;

import io.dovetail.table.ColumnTable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * What happens to the rows of one key. It is asked in three forms: to order the incoming rows of a
 * statement, as an expression in a join with the stored rows, and on values in the key index.
 */
public interface MergeFunction {
  static MergeFunction of(ColumnTable table) {
    return new ReplaceMergeFunction(table.sequence());
  }

  /** The table's columns by which a greater incoming row supersedes a lesser one. */
  List<Integer> getOrderingColumns();

  /**
   * Whether an incoming row replaces the stored row.
   *
   * @param storedToIncoming the sign of the comparison of their ordering columns, NULL least
   */
  boolean acceptsIncoming(int storedToIncoming);

  /** The same, from the values of the ordering columns. */
  Expression acceptsIncoming(
      List<? extends Expression> stored, List<? extends Expression> incoming);
}
