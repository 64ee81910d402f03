package io.dovetail.execution.command;

import io.dovetail.compat.CommandExec;
import io.dovetail.shim.PlanShims;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.TableCapabilities;
import io.dovetail.table.TableOperation;
import io.dovetail.table.TableOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.plans.logical.DescribeRelation;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.unsafe.types.UTF8String;
import scala.collection.immutable.Seq;

/** DESCRIBE EXTENDED on a column table: Spark's rows, and then the key and the layout. */
public final class DescribeExec extends CommandExec {
  private static final String NONE = "none";

  /** Wraps the resolved table, so that Spark does not take it for a part of this plan. */
  public record Target(ResolvedTable resolved) {}

  private final transient Target target;
  private final Seq<Attribute> output;

  public DescribeExec(Target target, Seq<Attribute> output) {
    this.target = target;
    this.output = output;
  }

  /** Empty if the command is for Spark to run. */
  static Optional<SparkPlan> of(DescribeRelation command) {
    return command.isExtended()
            && !PlanShims.describesPartition(command)
            && command.relation() instanceof ResolvedTable resolved
            && resolved.table() instanceof DeltaTableV2 delta
            && ColumnTable.isColumnTable(delta.initialSnapshot().metadata())
        ? Optional.of(new DescribeExec(new Target(resolved), command.output()))
        : Optional.empty();
  }

  @Override
  public List<Object> args() {
    return List.of(target, output);
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  protected List<InternalRow> run() {
    List<InternalRow> rows =
        new ArrayList<>(
            List.of(PlanShims.createDescribeExtended(target.resolved(), output).executeCollect()));
    DeltaTableV2 delta = (DeltaTableV2) target.resolved().table();
    Snapshot snapshot = delta.initialSnapshot();
    TableOptions options = TableOptions.storedIn(snapshot.metadata());
    rows.add(createRow("", ""));
    rows.add(createRow("# Column Table", ""));
    Optional<ColumnTable> validTable =
        options.hasNewerFormat()
            ? Optional.empty()
            : ColumnTable.parseIfValid(delta.name(), snapshot.metadata());
    if (validTable.isPresent()) {
      ColumnTable table = validTable.get();
      rows.add(createRow("Key Columns", formatNames(table, table.key())));
      rows.add(createRow("Sequence Column", formatNames(table, table.sequence())));
      rows.add(createRow("Bucket Columns", formatNames(table, table.bucketColumns())));
      rows.add(createRow("Buckets", table.isBucketed() ? Integer.toString(table.buckets()) : NONE));
      rows.add(createRow("Sort Columns", formatNames(table, table.sortColumns())));
      rows.add(createRow("Colocated With", options.get(TableOptions.COLOCATE_WITH).orElse(NONE)));
    }
    rows.add(
        createRow(
            "Written By",
            TableCapabilities.getUnsupportedReason(session(), snapshot, TableOperation.MERGE)
                .map(reason -> "Delta's MERGE, because " + reason)
                .orElse("the bucket writer")));
    return rows;
  }

  private static String formatNames(ColumnTable table, List<Integer> columns) {
    return columns.isEmpty()
        ? NONE
        : Arrays.stream(table.select(columns).fieldNames())
            .map(QuotingUtils::quoteIfNeeded)
            .collect(Collectors.joining(", "));
  }

  private static InternalRow createRow(String name, String value) {
    return new GenericInternalRow(Stream.of(name, value, "").map(UTF8String::fromString).toArray());
  }
}
