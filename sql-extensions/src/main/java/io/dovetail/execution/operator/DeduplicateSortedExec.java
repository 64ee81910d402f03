package io.dovetail.execution.operator;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.dovetail.plan.DeduplicateSorted;
import io.dovetail.plan.EventOrigin;
import io.dovetail.runtime.Rdds;
import io.dovetail.runtime.RowBuffers;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Runs {@link DeduplicateSorted}. */
public final class DeduplicateSortedExec extends PassThroughExec {

  private final DeduplicateSorted.Rule rule;

  public DeduplicateSortedExec(SparkPlan child, DeduplicateSorted.Rule rule) {
    super(child);
    this.rule = rule;
  }

  @Override
  public List<Object> args() {
    return List.of(child(), rule);
  }

  /** Whether rows that differ in this column all pass. */
  public boolean isKeyedBy(Attribute column) {
    return rule.key().stream().anyMatch(field -> output().apply(field).semanticEquals(column));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    DeduplicateSorted.Rule keep = rule;
    StructType fields = schema();
    return Rdds.mapPartitions(
        child().execute(),
        InternalRow.class,
        (partition, rows) -> deduplicateRows(rows, keep, fields));
  }

  /** The rows that pass. They are {@link UnsafeRow}s, each valid until the next is taken. */
  public static Iterator<InternalRow> deduplicateRows(
      Iterator<InternalRow> rows, DeduplicateSorted.Rule rule, StructType schema) {
    return new FirstRowIterator(rows, rule, schema);
  }

  /**
   * An iterator of its own, so that the calls for each row are ones that the compiler can inline.
   */
  private static final class FirstRowIterator implements Iterator<InternalRow> {
    private final Iterator<InternalRow> rows;
    private final DeduplicateSorted.Rule rule;
    private final SameFields sameKey;
    private final SameFields sameRank;
    private final SameFields identical;
    private final UnsafeRow first;
    private byte @Nullable [] firstBytes;
    private long previousOrigin;

    /** The origin of the latest event of the current key in the current source. */
    private long latestOrigin;

    private @Nullable UnsafeRow nextRow;

    FirstRowIterator(Iterator<InternalRow> rows, DeduplicateSorted.Rule rule, StructType schema) {
      this.rows = rows;
      this.rule = rule;
      sameKey = new SameFields(schema, rule.key());
      sameRank = new SameFields(schema, rule.rank());
      identical = new SameFields(schema, rule.same());
      first = new UnsafeRow(schema.size());
    }

    @Override
    public boolean hasNext() {
      while (nextRow == null && rows.hasNext()) {
        UnsafeRow row = (UnsafeRow) rows.next();
        nextRow = isFirst(row) ? row : null;
      }
      return nextRow != null;
    }

    @Override
    public InternalRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      UnsafeRow row = requireNonNull(nextRow);
      nextRow = null;
      return row;
    }

    private boolean isFirst(UnsafeRow row) {
      long origin = rule.origin() >= 0 ? row.getLong(rule.origin()) : 0;
      if (firstBytes == null || !sameKey.test(first, row)) {
        copyFirstRow(row);
        previousOrigin = origin;
        latestOrigin = origin;
        return true;
      }
      if (!isSuperseded(origin)
          && sameRank.test(first, row)
          && (rule.same().isEmpty() || !identical.test(first, row))) {
        throw rule.conflict().error(row);
      }
      return false;
    }

    /** Whether a row that came before this one is known to be a later event. */
    private boolean isSuperseded(long origin) {
      if (rule.origin() < 0) {
        return rule.origin() == DeduplicateSorted.Rule.TOTAL_ORDER;
      }
      boolean superseded =
          (origin == previousOrigin && EventOrigin.hasRowOrder(origin))
              || EventOrigin.hasLowerRank(origin, latestOrigin);
      previousOrigin = origin;
      latestOrigin = EventOrigin.isSameSource(origin, latestOrigin) ? latestOrigin : origin;
      return superseded;
    }

    private void copyFirstRow(UnsafeRow row) {
      if (firstBytes == null || firstBytes.length < row.getSizeInBytes()) {
        firstBytes = new byte[2 * row.getSizeInBytes()];
      }
      RowBuffers.copyRow(row, firstBytes, 0);
      first.pointTo(firstBytes, row.getSizeInBytes());
    }
  }

  /** Compares fields of two rows byte for byte. */
  private static final class SameFields {
    private final int[] fields;
    private final boolean[] inline;

    SameFields(StructType schema, List<Integer> compared) {
      fields = Ints.toArray(compared);
      inline = new boolean[fields.length];
      for (int i = 0; i < fields.length; i++) {
        inline[i] = UnsafeRow.isFixedLength(schema.apply(fields[i]).dataType());
      }
    }

    boolean test(UnsafeRow one, UnsafeRow other) {
      for (int i = 0; i < fields.length; i++) {
        int field = fields[i];
        boolean same;
        if (one.isNullAt(field) || other.isNullAt(field)) {
          same = one.isNullAt(field) == other.isNullAt(field);
        } else if (inline[i]) {
          same = one.getLong(field) == other.getLong(field);
        } else {
          same = one.getUTF8String(field).binaryEquals(other.getUTF8String(field));
        }
        if (!same) {
          return false;
        }
      }
      return true;
    }
  }
}
