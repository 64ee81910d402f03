package io.dovetail.plan;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** A plain inner join that takes DolphinDB's column names once its condition is resolved. */
public final class NamedJoin extends Placeholder {
  private final LogicalPlan join;
  private final Optional<String> rightName;

  public NamedJoin(LogicalPlan join, Optional<String> rightName) {
    this.join = join;
    this.rightName = rightName;
  }

  /** The name of the right table as it was written. */
  public Optional<String> getRightName() {
    return rightName;
  }

  public LogicalPlan join() {
    return join;
  }

  @Override
  public List<Object> args() {
    return List.of(join, rightName);
  }
}
