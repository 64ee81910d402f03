package io.dovetail.plan;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.LogicalLeaf;
import io.dovetail.compat.Scala;
import io.dovetail.compat.Singletons;
import io.dovetail.log.TableState;
import io.dovetail.parquet.PhysicalSchema;
import io.dovetail.storage.DataFile;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.MultiInstanceRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.FileRelation;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.math.BigInt;

/** The live rows of one version of a column table. */
public final class ColumnScan extends LogicalLeaf implements MultiInstanceRelation, FileRelation {
  private final TableState state;
  private final Seq<Attribute> columns;
  private final Option<Attribute> address;

  /**
   * Creates the scan.
   *
   * @param columns columns of the table, by name
   * @param address one more column, with each row's {@link Address}
   */
  public ColumnScan(TableState state, Seq<Attribute> columns, Option<Attribute> address) {
    this.state = state;
    this.columns = columns;
    this.address = address;
  }

  /** A scan of all columns, under new attributes. */
  public static ColumnScan of(TableState state, Optional<Attribute> address) {
    StructType schema = PhysicalSchema.toStoredColumns(state.table().schema());
    return new ColumnScan(
        state,
        Scala.<Attribute>seq(list(DataTypeUtils.toAttributes(schema))),
        Scala.option(address));
  }

  public TableState state() {
    return state;
  }

  /** One attribute for each column of the table, in order. */
  public List<Attribute> columns() {
    return list(columns);
  }

  public Optional<Attribute> address() {
    return Scala.optional(address);
  }

  @Override
  public List<Object> args() {
    return List.of(state, columns, address);
  }

  @Override
  public Seq<Attribute> output() {
    return seq(Stream.concat(columns().stream(), address().stream()).toList());
  }

  @Override
  public LogicalPlan newInstance() {
    return new ColumnScan(
        state,
        seq(columns().stream().map(Attribute::newInstance).toList()),
        Scala.option(address().map(Attribute::newInstance)));
  }

  @Override
  public Statistics computeStats() {
    long rows = state.files().liveRows();
    // A sorted key takes next to nothing in our files, so Spark would broadcast far too many rows.
    long bytes = state.files().all().mapToLong(DataFile::bytes).sum() + Integer.BYTES * rows;
    return new Statistics(
        BigInt.apply((long) (bytes * conf().fileCompressionFactor())),
        Scala.some(BigInt.apply(rows)),
        Singletons.noColumnStatistics(),
        /* isRuntime= */ false);
  }

  @Override
  public String[] inputFiles() {
    return state.files().all().map(file -> file.uri().toString()).toArray(String[]::new);
  }
}
