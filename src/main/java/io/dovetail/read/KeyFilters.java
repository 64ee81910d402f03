package io.dovetail.read;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import com.google.common.collect.Lists;
import io.dovetail.compat.Expressions;
import io.dovetail.index.Keys;
import io.dovetail.table.ColumnTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.InterpretedOrdering;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.StructType;

/** Finds the keys to which a scan's conditions confine it. */
public final class KeyFilters {
  private static final int MAX_KEYS = 100_000;

  /**
   * A search for keys.
   *
   * @param keys the ascending keys of each bucket
   * @param met the conditions that hold for every row found
   */
  public record Lookup(Map<Integer, Keys> keys, List<Expression> met) {}

  private KeyFilters() {}

  /**
   * The keys to search for, if {@code =} and IN fix all bucket columns. A key goes on through the
   * sort columns for as long as they are fixed too.
   *
   * @param columns the scan's attribute for each column of the table
   */
  public static Optional<Lookup> extract(
      ColumnTable table, List<Attribute> columns, List<Expression> conditions) {
    List<List<Object>> choices = new ArrayList<>();
    List<Expression> met = new ArrayList<>();
    long combinations = 1;
    for (int column : table.sortColumns()) {
      Attribute attribute = columns.get(column);
      Optional<Expression> fixing =
          conditions.stream().filter(each -> values(each, attribute).isPresent()).findFirst();
      List<Object> values =
          fixing.flatMap(condition -> values(condition, attribute)).orElse(List.of());
      if (fixing.isEmpty() || combinations * values.size() > MAX_KEYS) {
        break;
      }
      combinations *= values.size();
      choices.add(values);
      met.addAll(List.of(fixing.get(), new IsNotNull(attribute)));
    }
    if (!table.isBucketed() || choices.size() < table.bucketColumns().size()) {
      return Optional.empty();
    }
    return Optional.of(
        new Lookup(
            byBucket(table, table.select(table.sortColumns().subList(0, choices.size())), choices),
            met));
  }

  private static Map<Integer, Keys> byBucket(
      ColumnTable table, StructType types, List<List<Object>> choices) {
    List<Expression> fields = Expressions.fields(types, 0);
    Expression bucketOf = table.bucketOf(fields.subList(0, table.bucketColumns().size()));
    Set<InternalRow> sorted =
        new TreeSet<>(new InterpretedOrdering(seq(Expressions.ascending(fields))));
    Lists.cartesianProduct(choices)
        .forEach(key -> sorted.add(new GenericInternalRow(key.toArray())));
    int[] all = IntStream.range(0, types.size()).toArray();
    Map<Integer, Keys> buckets = new HashMap<>();
    for (InternalRow key : sorted) {
      buckets
          .computeIfAbsent((Integer) bucketOf.eval(key), bucket -> new Keys(types))
          .add(key, all);
    }
    return buckets;
  }

  private static Optional<List<Object>> values(Expression condition, Attribute column) {
    if (condition instanceof EqualTo equal && equal.left().semanticEquals(column)) {
      return literals(List.of(equal.right()));
    }
    if (condition instanceof EqualTo equal && equal.right().semanticEquals(column)) {
      return literals(List.of(equal.left()));
    }
    if (condition instanceof In in && in.value().semanticEquals(column)) {
      return literals(list(in.list()));
    }
    if (condition instanceof InSet in && in.child().semanticEquals(column)) {
      return Optional.of(list(in.hset()).stream().filter(Objects::nonNull).toList());
    }
    return Optional.empty();
  }

  private static Optional<List<Object>> literals(List<Expression> values) {
    return values.stream().allMatch(Literal.class::isInstance)
        ? Optional.of(
            values.stream()
                .map(value -> ((Literal) value).value())
                .filter(Objects::nonNull)
                .toList())
        : Optional.empty();
  }
}
