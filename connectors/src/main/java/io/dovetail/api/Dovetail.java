package io.dovetail.api;

import io.dovetail.connectors.ConnectorErrors;
import io.dovetail.connectors.Sessions;
import io.dovetail.connectors.Target;
import io.dovetail.plan.JoinFunction;
import io.dovetail.plan.JoinKind;
import io.dovetail.plan.Markers;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;

/**
 * Dovetail's statements for DataFrames. Each builds the plan that its SQL form does, and needs a
 * session with {@code io.dovetail.DovetailExtensions}.
 *
 * <pre>{@code
 * import io.dovetail.api.Dovetail._
 *
 * putInto("orders", changes)
 * ej(spark.table("orders"), spark.table("customers"), "cid").show()
 * }</pre>
 *
 * <p>Table names are read as in SQL, so they may be qualified, quoted or a path such as {@code
 * delta.`/data/orders`}. Key names are taken literally. Spark Connect clients use SQL instead.
 */
public final class Dovetail {
  private Dovetail() {}

  /**
   * The inner join on equal keys, in no particular order.
   *
   * <p>The result has the left columns, then the right ones without the keys. A right column whose
   * name the left also has is renamed {@code <right's name>_<column>}. A table has a name; give any
   * other DataFrame one with {@code as}.
   *
   * @param keys one or more columns that both sides have
   */
  public static Dataset<Row> ej(Dataset<?> left, Dataset<?> right, String... keys) {
    return ej(left, right, keys, keys);
  }

  /** Like {@link #ej(Dataset, Dataset, String...)}, for keys that the sides name differently. */
  public static Dataset<Row> ej(
      Dataset<?> left, Dataset<?> right, String[] leftKeys, String[] rightKeys) {
    return join(JoinKind.EJ, left, right, List.of(leftKeys), List.of(rightKeys));
  }

  /** The rows of {@link #ej(Dataset, Dataset, String...)}, ascending by the keys. */
  public static Dataset<Row> sej(Dataset<?> left, Dataset<?> right, String... keys) {
    return sej(left, right, keys, keys);
  }

  /** Like {@link #sej(Dataset, Dataset, String...)}, for keys that the sides name differently. */
  public static Dataset<Row> sej(
      Dataset<?> left, Dataset<?> right, String[] leftKeys, String[] rightKeys) {
    return join(JoinKind.SEJ, left, right, List.of(leftKeys), List.of(rightKeys));
  }

  /**
   * Replaces the table's rows whose key is among {@code rows}, and inserts the others, in one
   * commit. It runs at once. Columns map by position, as in {@code insertInto}.
   *
   * @return one row of {@code num_affected_rows}, {@code num_updated_rows} and {@code
   *     num_inserted_rows}
   */
  public static Dataset<Row> putInto(String table, Dataset<?> rows) {
    return Target.named(Sessions.of(rows), table).option(Markers.PUT, "true").byPosition(rows);
  }

  /**
   * Like {@link #putInto}, but columns map by name. Those that {@code rows} lacks get their
   * DEFAULT, or else NULL.
   */
  public static Dataset<Row> putIntoByName(String table, Dataset<?> rows) {
    return Target.named(Sessions.of(rows), table).option(Markers.PUT, "true").byName(rows);
  }

  /**
   * Deletes the table's rows whose key is among {@code keys}, in one commit. It runs at once. The
   * key columns are found by name, and other columns are ignored.
   *
   * @return one row of {@code num_affected_rows}
   */
  public static Dataset<Row> deleteFrom(String table, Dataset<?> keys) {
    return Target.named(Sessions.of(keys), table).deleteKeys(keys);
  }

  private static Dataset<Row> join(
      JoinKind kind,
      Dataset<?> left,
      Dataset<?> right,
      List<String> leftKeys,
      List<String> rightKeys) {
    if (leftKeys.isEmpty() || leftKeys.size() != rightKeys.size()) {
      throw ConnectorErrors.keyCounts(kind, leftKeys.size(), rightKeys.size());
    }
    SparkSession spark = Sessions.of(left);
    JoinFunction.Call call =
        new JoinFunction.Call(
            kind,
            leftKeys,
            rightKeys,
            JoinFunction.LeftFilter.BEFORE_JOIN,
            /* rightName= */ Optional.empty());
    return Sessions.run(
        spark,
        new JoinFunction(
            call,
            left.queryExecution().commandExecuted(),
            right.queryExecution().commandExecuted()));
  }
}
