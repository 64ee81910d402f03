package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import com.google.common.collect.Iterators;
import io.dovetail.compat.ColumnarNode;
import io.dovetail.compat.Expressions;
import io.dovetail.runtime.Rdds;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/**
 * Adds to each row of a batch the columns of its one match in a broadcast, or NULLs. The key is an
 * index into {@link MatchColumns}, which take a fraction of the processor's cache that Spark's hash
 * table of rows does.
 */
public final class ArrayJoinExec extends ColumnarNode {
  private static final long serialVersionUID = 1;

  private final Attribute key;
  private final Attribute matchKey;
  private final KeySpan span;
  private final SparkPlan scan;
  private final SparkPlan matches;

  /**
   * Creates the operator.
   *
   * @param key an INT or BIGINT column of the scan
   * @param span the range of {@code matchKey}
   * @param matches gives a broadcast {@link HashedRelation}
   */
  public ArrayJoinExec(
      Attribute key, Attribute matchKey, KeySpan span, SparkPlan scan, SparkPlan matches) {
    this.key = key;
    this.matchKey = matchKey;
    this.span = span;
    this.scan = scan;
    this.matches = matches;
  }

  /** The columns that this adds to the scan's. */
  List<Attribute> added() {
    return list(matches.output()).stream().map(column -> column.withNullability(true)).toList();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    Broadcast<HashedRelation> table = matches.executeBroadcast();
    StructType added = Expressions.schemaOf(added());
    KeySpan keys = span;
    int matchField = Expressions.ordinal(matchKey, list(matches.output()));
    int field = Expressions.ordinal(key, list(scan.output()));
    return Rdds.mapPartitions(
        scan.executeColumnar(),
        ColumnarBatch.class,
        (partition, batches) -> {
          MatchColumns columns = new MatchColumns(table.value(), keys, added, matchField);
          return Iterators.transform(batches, batch -> columns.addTo(batch, field));
        });
  }

  @Override
  public Seq<Attribute> output() {
    return seq(Stream.concat(list(scan.output()).stream(), added().stream()).toList());
  }

  @Override
  public Partitioning outputPartitioning() {
    return scan.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return scan.outputOrdering();
  }

  @Override
  public List<Object> args() {
    return List.of(key, matchKey, span, scan, matches);
  }
}
