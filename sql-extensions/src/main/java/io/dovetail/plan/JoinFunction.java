package io.dovetail.plan;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A call of a join function, until its operands are resolved. An operand's filter is a {@code
 * Filter} on top of that child, so that it sees its own side's columns only.
 */
public final class JoinFunction extends Placeholder {
  /** Where the left operand's filter applies. */
  public enum LeftFilter {
    /** It removes rows before the join, or there is none. */
    BEFORE_JOIN,
    /** It is part of the join condition: a row that fails it stays, unmatched. */
    IN_CONDITION
  }

  /**
   * A call's arguments other than its operands. The key lists have one length.
   *
   * @param rightName the name of the right table as it was written
   */
  public record Call(
      JoinKind kind,
      List<String> leftKeys,
      List<String> rightKeys,
      LeftFilter leftFilter,
      Optional<String> rightName) {}

  private final Call call;
  private final LogicalPlan left;
  private final LogicalPlan right;

  public JoinFunction(Call call, LogicalPlan left, LogicalPlan right) {
    this.call = call;
    this.left = left;
    this.right = right;
  }

  public Call call() {
    return call;
  }

  public LogicalPlan left() {
    return left;
  }

  public LogicalPlan right() {
    return right;
  }

  @Override
  public List<Object> args() {
    return List.of(call, left, right);
  }
}
