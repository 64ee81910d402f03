package io.dovetail.execution.write;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.plan.ClusterAndSort;
import io.dovetail.plan.DeduplicateSorted;
import io.dovetail.plan.Write;
import io.dovetail.plan.Write.Extra;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DataErrors;
import io.dovetail.write.MergeFunction;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;

/**
 * The plans that apply the table's {@link MergeFunction} to a statement's rows. The bucket writer
 * and Delta's MERGE share them.
 */
public record KeyRules(ColumnTable table, Write write) {

  /** The rows of a table, with an attribute for each column. */
  public record StoredRows(LogicalPlan plan, List<Attribute> columns) {}

  /**
   * Source rows, each once for every stored row that has its key, or once if none has.
   *
   * @param copies how many stored rows have the key
   * @param isFirst true for one of the rows that come from one source row
   */
  public record Matched(LogicalPlan plan, Attribute copies, Expression isFirst) {}

  /** The query's columns for some columns of the table. */
  public List<Attribute> getSourceColumns(LogicalPlan query, List<Integer> ofTable) {
    return ColumnTable.pick(Plans.output(query), write.fields(ofTable));
  }

  public Expression getDeleteCondition(LogicalPlan query) {
    return write
        .field(Extra.DELETES)
        .<Expression>map(Plans.output(query)::get)
        .orElse(Expressions.FALSE);
  }

  /** Among rows with one key, the order that puts the surviving row first. */
  List<SortOrder> getPrecedenceOrder(LogicalPlan query) {
    return Stream.concat(
            write.fields(MergeFunction.of(table).getOrderingColumns()).stream(),
            write.field(Extra.ARRIVAL).stream())
        .map(field -> Expressions.descending(Plans.output(query).get(field)))
        .toList();
  }

  /**
   * Keeps the first row of each key, from rows in order of key and then {@link
   * #getPrecedenceOrder}.
   */
  LogicalPlan keepFirstRows(LogicalPlan arranged) {
    String name = table.name();
    StructType keyColumns = table.select(table.key());
    List<Integer> key = write.fields(table.key());
    if (write.kind() != Write.Kind.PUT) {
      return new DeduplicateSorted(
          arranged,
          new DeduplicateSorted.Rule(
              key,
              List.of(),
              DeduplicateSorted.Rule.NO_ORDER,
              List.of(),
              row -> DataErrors.duplicateKey(name, DataErrors.show(keyColumns, key, row))));
    }
    boolean isStream = write.field(Extra.ORIGIN).isPresent();
    List<Integer> same =
        Stream.concat(write.fields(write.columns()).stream(), write.field(Extra.DELETES).stream())
            .toList();
    return new DeduplicateSorted(
        arranged,
        new DeduplicateSorted.Rule(
            key,
            write.fields(MergeFunction.of(table).getOrderingColumns()),
            write
                .field(Extra.ORIGIN)
                .orElse(
                    write.field(Extra.ARRIVAL).isPresent()
                        ? DeduplicateSorted.Rule.TOTAL_ORDER
                        : DeduplicateSorted.Rule.NO_ORDER),
            same,
            isStream
                ? row -> DataErrors.unorderedEvents(name, DataErrors.show(keyColumns, key, row))
                : row -> DataErrors.conflictingRows(name, DataErrors.show(keyColumns, key, row))));
  }

  /** One row for each key of the query. */
  public LogicalPlan deduplicateRows(LogicalPlan query) {
    List<Attribute> key = getSourceColumns(query, table.key());
    List<SortOrder> order = new ArrayList<>(Expressions.ascending(key));
    order.addAll(getPrecedenceOrder(query));
    return keepFirstRows(ClusterAndSort.of(query, key, order));
  }

  /** Joins distinct rows to the stored ones. Rows that a stored one supersedes are left out. */
  public Matched joinStoredRows(LogicalPlan rows, StoredRows stored) {
    List<Attribute> key = getSourceColumns(rows, table.key());
    List<Attribute> storedKey = ColumnTable.pick(stored.columns(), table.key());
    LogicalPlan joined =
        Plans.leftJoin(rows, stored.plan(), Expressions.pairwise(key, storedKey, EqualTo::new));
    Alias copies =
        Expressions.named(
            "copies", Plans.overGroup(new Count(Scala.<Expression>seq(storedKey.get(0))), key));
    Alias rowNumber = Expressions.named("row_number", Plans.rowNumberInGroup(key));
    List<NamedExpression> added = new ArrayList<>(List.of(copies, rowNumber));
    MergeFunction mergeFunction = MergeFunction.of(table);
    List<Alias> latest =
        mergeFunction.getOrderingColumns().stream()
            .map(column ->
                Expressions.named(
                    "latest", Plans.overGroup(new Max(stored.columns().get(column)), key)))
            .toList();
    added.addAll(latest);
    Expression keep =
        mergeFunction.acceptsIncoming(
            latest.stream().map(Alias::toAttribute).toList(),
            getSourceColumns(rows, mergeFunction.getOrderingColumns()));
    return new Matched(
        new Filter(keep, Plans.extend(joined, added)),
        copies.toAttribute(),
        new EqualTo(rowNumber.toAttribute(), Expressions.literal(1)));
  }
}
