package io.dovetail.runtime;

import static io.dovetail.compat.Scala.seq;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SortPrefix;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateOrdering$;
import org.apache.spark.sql.execution.SortPrefixUtils;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparator;

/**
 * An order of rows, as Spark's sorters need it. A table may have hundreds of buckets with a few
 * rows each, so no code is generated anew for each sort.
 */
public final class RowOrder {
  /** Code that only compares fields keeps no state, so threads can share it. */
  private static final LoadingCache<List<SortOrder>, BaseOrdering> BY_FIELDS =
      CacheBuilder.newBuilder().maximumSize(64).build(CacheLoader.from(RowOrder::generate));

  private final List<SortOrder> order;
  private final SortOrder first;
  private final SortPrefix prefix;
  private final int longField;

  /**
   * Creates the order.
   *
   * @param order bound to the rows
   */
  public RowOrder(List<SortOrder> order) {
    this.order = order;
    this.first = order.get(0);
    this.prefix = new SortPrefix(first);
    this.longField =
        first.child() instanceof BoundReference field && field.dataType() instanceof LongType
            ? field.ordinal()
            : -1;
  }

  private static BaseOrdering generate(List<SortOrder> order) {
    return GenerateOrdering$.MODULE$.generate(seq(order));
  }

  public BaseOrdering getComparator() {
    return order.stream().allMatch(by -> by.child() instanceof BoundReference)
        ? BY_FIELDS.getUnchecked(order)
        : generate(order);
  }

  public PrefixComparator getPrefixComparator() {
    return SortPrefixUtils.getPrefixComparator(first);
  }

  /** Whether rows with equal prefixes are equal in this order, NULLs apart. */
  public boolean isDecidedByPrefix() {
    return order.size() == 1 && SortPrefixUtils.canSortFullyWithPrefix(first);
  }

  /** Computes eight bytes that order as the first value does. */
  public void computePrefix(InternalRow row, UnsafeExternalRowSorter.PrefixComputer.Prefix into) {
    if (longField >= 0 && !row.isNullAt(longField)) {
      into.isNull = false;
      into.value = row.getLong(longField);
      return;
    }
    Long value = (Long) prefix.eval(row);
    into.isNull = value == null;
    into.value = value == null ? prefix.nullValue() : value;
  }
}
