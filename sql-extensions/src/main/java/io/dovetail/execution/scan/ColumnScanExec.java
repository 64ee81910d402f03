package io.dovetail.execution.scan;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.ColumnarNode;
import io.dovetail.compat.Expressions;
import io.dovetail.compat.Scala;
import io.dovetail.compat.Singletons;
import io.dovetail.execution.operator.FileGroupPartitioning;
import io.dovetail.index.Keys;
import io.dovetail.log.TableState;
import io.dovetail.read.FileSlice;
import io.dovetail.read.ScanRdd;
import io.dovetail.read.ScanTasks;
import io.dovetail.runtime.Metrics;
import io.dovetail.storage.TableFiles;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/** Reads a column table as batches, with deleted rows already taken out. */
public final class ColumnScanExec extends ColumnarNode {
  /**
   * Where the rows come from. Two scans of one table with equal conditions have equal keys.
   *
   * @param keys if present, the keys that rows must begin with, by bucket
   */
  public record Source(TableState state, Optional<Map<Integer, Keys>> keys) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Source that && state.equals(that.state);
    }

    @Override
    public int hashCode() {
      return state.hashCode();
    }
  }

  /** A remark for EXPLAIN. */
  public static final TreeNodeTag<String> NOTE = new TreeNodeTag<>("dovetail_scan_note");

  private final Seq<Attribute> output;
  private final Option<Attribute> address;
  private final Seq<Expression> conditions;
  private final transient Source source;
  private final SQLMetric rows = SQLMetrics.createMetric(sparkContext(), "number of output rows");
  private final SQLMetric filesRead =
      SQLMetrics.createMetric(sparkContext(), "number of files read");
  private final SQLMetric filesSkipped =
      SQLMetrics.createMetric(sparkContext(), "number of files skipped");
  private transient @Nullable List<List<FileSlice>> tasks;

  /**
   * Creates the scan.
   *
   * @param output ends with the address, if there is one
   * @param conditions may be used to skip rows; a filter above applies them
   */
  public ColumnScanExec(
      Seq<Attribute> output, Option<Attribute> address, Seq<Expression> conditions, Source source) {
    this.output = output;
    this.address = address;
    this.conditions = conditions;
    this.source = source;
  }

  @Override
  public List<Object> args() {
    // Spark ships an operator inside generated code's closures, without its transient parts.
    return Arrays.asList(output, address, conditions, source);
  }

  @Override
  public Seq<SparkPlan> children() {
    return seq();
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  /** Columns are read by name, which Spark's canonical form would erase. */
  @Override
  public SparkPlan doCanonicalize() {
    List<Attribute> columns = list(output);
    List<Attribute> named =
        IntStream.range(0, columns.size())
            .mapToObj(
                i -> columns.get(i).withQualifier(seq()).withExprId(new ExprId(i, new UUID(0, 0))))
            .toList();
    return new ColumnScanExec(
        seq(named),
        Scala.option(Scala.optional(address).map(last -> named.get(named.size() - 1))),
        Expressions.normalize(conditions, columns),
        source);
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(
        Map.of("numOutputRows", rows, "numFiles", filesRead, "numFilesSkipped", filesSkipped));
  }

  @Override
  public Partitioning outputPartitioning() {
    return address.isDefined()
        ? new FileGroupPartitioning(address.get(), getTasks().size())
        : new UnknownPartitioning(0);
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return seq(Expressions.ascending(Scala.optional(address).stream().toList()));
  }

  private List<List<FileSlice>> getTasks() {
    if (tasks == null) {
      ScanTasks files =
          new ScanTasks(source.state().files(), source.keys(), sparkContext().defaultParallelism());
      tasks = address.isDefined() ? files.planByFileGroup() : files.planBalanced();
    }
    return tasks;
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return read(getTasks(), List.of());
  }

  public Optional<Attribute> address() {
    return Scala.optional(address);
  }

  public Source source() {
    return source;
  }

  /**
   * Reads each list of slices as a partition. The further conditions too only help to skip rows.
   */
  public RDD<ColumnarBatch> read(
      List<List<FileSlice>> partitions, List<Expression> extraConditions) {
    TableFiles files = source.state().files();
    long read =
        partitions.stream().flatMap(List::stream).map(FileSlice::address).distinct().count();
    filesRead.set(read);
    filesSkipped.set(files.all().count() - read);
    Metrics.publish(this, List.of(filesRead, filesSkipped));
    List<Attribute> columns =
        list(output).subList(0, output.size() - (address.isDefined() ? 1 : 0));
    return new ScanRdd(
        sparkContext(),
        new ScanRdd.Request(
            files.table(),
            files.storage(),
            Expressions.schemaOf(columns),
            getParquetFilters(extraConditions),
            address.isDefined() ? ScanRdd.Addresses.WITH : ScanRdd.Addresses.WITHOUT,
            source.state().getTolerance(),
            rows),
        partitions);
  }

  private List<Filter> getParquetFilters(List<Expression> extraConditions) {
    if (!conf().parquetFilterPushDown()) {
      return List.of();
    }
    return Stream.concat(list(conditions).stream(), extraConditions.stream())
        .filter(condition -> !address.exists(condition.references()::contains))
        .flatMap(condition -> Singletons.sourceFilter(condition).stream())
        .toList();
  }

  @Override
  public String nodeName() {
    return "ColumnScan " + source.state().ref();
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    String lookup =
        source
            .keys()
            .map(keys ->
                "key lookup in %d of %d buckets"
                    .formatted(keys.size(), source.state().table().buckets()))
            .orElse("all buckets");
    return Scala.iterator(
        List.<Object>of(
                output, "version " + source.state().snapshot().version(), lookup, getTagValue(NOTE))
            .iterator());
  }
}
