package io.dovetail.plan;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Keeps the first of the rows that share a key, which must be adjacent. Each later one must be
 * outranked by the first or be identical to it; otherwise the statement fails.
 *
 * <p>Fields are named by their position in the child's output.
 */
public final class DeduplicateSorted extends PassThrough {
  /** Makes the error for a row that may not be dropped. */
  public interface Conflict extends Serializable {
    RuntimeException error(InternalRow row);
  }

  /**
   * How to treat repeated keys.
   *
   * @param rank a later row that differs from the first in these fields is outranked
   * @param origin a row's {@link EventOrigin}, {@link #NO_ORDER} or {@link #TOTAL_ORDER}. Later
   *     rows of the source come first, and outrank those that are known to be earlier.
   * @param same what identical rows share; empty if even those conflict
   */
  public record Rule(
      List<Integer> key, List<Integer> rank, int origin, List<Integer> same, Conflict conflict)
      implements Serializable {
    public static final int NO_ORDER = -1;
    public static final int TOTAL_ORDER = -2;

    @Override
    public String toString() {
      return "key fields " + key;
    }
  }

  private final Rule rule;

  public DeduplicateSorted(LogicalPlan child, Rule rule) {
    super(child);
    this.rule = rule;
  }

  public Rule rule() {
    return rule;
  }

  /** Fields are named by position, so the optimizer may not prune any. */
  @Override
  public AttributeSet references() {
    return child().outputSet();
  }

  @Override
  public List<Object> args() {
    return List.of(child(), rule);
  }
}
