package io.dovetail.plan;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.CommandNode;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.Seq;

/** A write that waits for its query to be resolved. */
public final class PendingWrite extends CommandNode {
  /** The rest of the analysis. */
  public interface Continuation {
    /** Helps the query along on each pass of the analyzer. */
    default LogicalPlan prepare(LogicalPlan unresolved) {
      return unresolved;
    }

    LogicalPlan finish(LogicalPlan resolved);
  }

  private final LogicalPlan query;
  private final Continuation continuation;

  public PendingWrite(LogicalPlan query, Continuation continuation) {
    this.query = query;
    this.continuation = continuation;
  }

  /** This write after one more pass of the analyzer. */
  public LogicalPlan advance() {
    return query.resolved()
        ? continuation.finish(query)
        : withNewChildren(seq(continuation.prepare(query)));
  }

  @Override
  public boolean resolved() {
    return false;
  }

  @Override
  public Seq<Attribute> output() {
    return seq();
  }

  @Override
  public List<Object> args() {
    return List.of(query, continuation);
  }

  @Override
  public String simpleString(int maxFields) {
    return "'PendingWrite";
  }
}
