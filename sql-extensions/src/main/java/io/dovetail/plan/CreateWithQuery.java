package io.dovetail.plan;

import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** A CREATE or REPLACE TABLE with both a column list and a query. */
public final class CreateWithQuery extends Placeholder {
  private final LogicalPlan create;
  private final LogicalPlan query;

  public CreateWithQuery(LogicalPlan create, LogicalPlan query) {
    this.create = create;
    this.query = query;
  }

  /** The statement without its query: Spark's CreateTable or ReplaceTable. */
  public LogicalPlan create() {
    return create;
  }

  public LogicalPlan query() {
    return query;
  }

  @Override
  public List<Object> args() {
    return List.of(create, query);
  }
}
