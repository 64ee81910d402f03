package io.dovetail.plan;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.StatementNode;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.Seq;

/** CREATE or REPLACE of a column table together with its first rows, as one commit. */
@SuppressWarnings("unchecked") // See StatementNode.innerChildren.
public final class CreateColumnTableAs extends StatementNode {
  /** Delta's statement for the empty table. Wrapped, so that Spark does not take it for a child. */
  public record Definition(LogicalPlan statement, Map<String, String> writeOptions) {
    /** Leaves out the options, which may hold credentials. */
    @Override
    public String toString() {
      return statement.toString();
    }
  }

  private final Definition definition;

  public CreateColumnTableAs(Definition definition, LogicalPlan query, Phase phase) {
    super(query, phase);
    this.definition = definition;
  }

  public Definition definition() {
    return definition;
  }

  @Override
  public Seq<Attribute> output() {
    return seq();
  }

  @Override
  public List<Object> args() {
    return List.of(definition, query(), phase());
  }

  @Override
  public String simpleString(int maxFields) {
    return "CreateColumnTableAs " + definition.statement().simpleString(maxFields);
  }
}
