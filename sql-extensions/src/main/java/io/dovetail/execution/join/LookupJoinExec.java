package io.dovetail.execution.join;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import com.google.common.collect.AbstractIterator;
import io.dovetail.compat.Expressions;
import io.dovetail.compat.PhysicalNode;
import io.dovetail.compat.Scala;
import io.dovetail.compat.Singletons;
import io.dovetail.execution.operator.FileGroupPartitioning;
import io.dovetail.read.KeyMatches;
import io.dovetail.runtime.PerTask;
import io.dovetail.runtime.Rdds;
import io.dovetail.storage.TableFiles;
import io.dovetail.table.ColumnTable;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.StatefulOpClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * An inner, semi or outer join that looks its child's keys up in a column table. An outer join
 * keeps the child's rows. The child's first fields are the keys, one for each leading sort column.
 */
public final class LookupJoinExec extends PhysicalNode {
  /** The table, how many of its sort columns are matched, and the kind of join. */
  public record Target(TableFiles files, int keyWidth, JoinType type) implements Serializable {
    boolean isOuter() {
      return Singletons.isLeftOuter(type);
    }

    @Override
    public String toString() {
      return type + " on " + files.table().name();
    }
  }

  private final Seq<Attribute> output;
  private final Seq<Attribute> stored;
  private final Expression condition;
  private final Target target;
  private final SparkPlan child;
  private final SQLMetric rows = SQLMetrics.createMetric(sparkContext(), "number of output rows");
  private final SQLMetric probed = SQLMetrics.createMetric(sparkContext(), "files probed");
  private final SQLMetric skipped = SQLMetrics.createMetric(sparkContext(), "files skipped");

  /**
   * Creates the join.
   *
   * @param stored the table's matched key columns, then the columns to fetch, then the address
   */
  public LookupJoinExec(
      Seq<Attribute> output,
      Seq<Attribute> stored,
      Expression condition,
      Target target,
      SparkPlan child) {
    this.output = output;
    this.stored = stored;
    this.condition = condition;
    this.target = target;
    this.child = child;
  }

  @Override
  public List<Object> args() {
    return List.of(output, stored, condition, target, child);
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Scala.<Expression>seq(list(stored)));
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(
        Map.of("numOutputRows", rows, "numFilesProbed", probed, "numFilesSkipped", skipped));
  }

  private List<Attribute> getKeys() {
    return list(child.output()).subList(0, target.keyWidth());
  }

  @Override
  public Seq<Distribution> requiredChildDistribution() {
    ColumnTable table = target.files().table();
    return seq(
        new StatefulOpClusteredDistribution(
            Scala.<Expression>seq(getKeys().subList(0, table.bucketColumns().size())),
            table.buckets()));
  }

  @Override
  public Seq<Seq<SortOrder>> requiredChildOrdering() {
    return seq(List.of(Scala.<SortOrder>seq(Expressions.ascending(getKeys()))));
  }

  @Override
  public Partitioning outputPartitioning() {
    int buckets = target.files().table().buckets();
    return target.isOuter()
        ? new UnknownPartitioning(buckets)
        : new FileGroupPartitioning(stored.last(), buckets);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    // A match is the source row, the fetched columns and the address. The stored keys equal the
    // source's, so they are not read.
    List<Attribute> storedColumns = list(stored);
    List<Attribute> source = list(child.output());
    List<Attribute> fetched = storedColumns.subList(target.keyWidth(), storedColumns.size() - 1);
    List<Attribute> match = new ArrayList<>(storedColumns.subList(0, target.keyWidth()));
    match.addAll(source.subList(target.keyWidth(), source.size()));
    match.addAll(fetched);
    match.add(stored.last());
    StructType columns = Expressions.schemaOf(fetched);
    Expression test = Expressions.bind(condition, match);
    List<Expression> result =
        list(output).stream().map(column -> Expressions.bind(column, match)).toList();
    List<Expression> unmatched =
        list(output).stream()
            .map(column ->
                child.outputSet().contains(column)
                    ? Expressions.bind(column, source)
                    : Expressions.nullOf(column.dataType()))
            .toList();
    Target table = target;
    PerTask<Compiled> compiled =
        new PerTask<>(() ->
            new Compiled(
                Predicate.create(test),
                Expressions.projection(result),
                table.isOuter() ? Expressions.projection(unmatched) : null));
    SQLMetric count = rows;
    SQLMetric filesProbed = probed;
    SQLMetric filesSkipped = skipped;
    return Rdds.mapPartitions(
        child.execute(),
        InternalRow.class,
        (bucket, sorted) -> {
          (sorted.hasNext() ? filesProbed : filesSkipped)
              .add(table.files().getFiles(bucket).size());
          KeyMatches matches =
              new KeyMatches(table.files(), bucket, table.keyWidth(), columns, sorted);
          return new Joined(matches, compiled.get(), table, count);
        });
  }

  private record Compiled(
      BasePredicate test, UnsafeProjection result, @Nullable UnsafeProjection unmatched) {}

  private static final class Joined extends AbstractIterator<InternalRow> {
    private final KeyMatches matches;
    private final BasePredicate test;
    private final UnsafeProjection result;
    private final org.roaringbitmap.longlong.@Nullable Roaring64NavigableMap emitted;
    private final SQLMetric rows;

    /** For an outer join: the result for a row without a match, and the chunk's rows with one. */
    private final @Nullable UnsafeProjection unmatched;

    private final BitSet matched = new BitSet();
    private int nextUnmatched;

    Joined(KeyMatches matches, Compiled compiled, Target target, SQLMetric rows) {
      this.matches = matches;
      this.test = compiled.test();
      this.result = compiled.result();
      this.unmatched = compiled.unmatched();
      this.emitted =
          target.type() instanceof InnerLike || target.isOuter()
              ? null
              : new org.roaringbitmap.longlong.Roaring64NavigableMap();
      this.rows = rows;
      this.test.initialize(TaskContext.getPartitionId());
    }

    @Override
    protected @Nullable InternalRow computeNext() {
      try {
        InternalRow next = nextOfChunk();
        while (next == null && matches.nextChunk()) {
          matched.clear();
          nextUnmatched = 0;
          next = nextOfChunk();
        }
        if (next == null) {
          return endOfData();
        }
        rows.add(1);
        return next;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private @Nullable InternalRow nextOfChunk() throws IOException {
      while (matches.next()) {
        if ((emitted == null || !emitted.contains(matches.address())) && test.eval(matches.row())) {
          if (emitted != null) {
            emitted.addLong(matches.address());
          }
          matched.set(matches.getSourceIndex());
          return result.apply(matches.row());
        }
      }
      if (unmatched == null) {
        return null;
      }
      int sourceIndex = matched.nextClearBit(nextUnmatched);
      nextUnmatched = sourceIndex + 1;
      return sourceIndex < matches.chunk().size()
          ? unmatched.apply(matches.chunk().get(sourceIndex))
          : null;
    }
  }
}
