package io.dovetail.plan;

import io.dovetail.compat.Expressions;
import io.dovetail.log.DeltaActions;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.commands.MergeIntoCommand;

/**
 * The conditions and clauses of a MERGE. They read the source's columns and {@code stored}.
 *
 * @param stored one attribute for each column of the table
 * @param upsert present if the statement only replaces and inserts whole rows by key
 * @param command the statement as Delta has resolved it
 */
public record Merge(
    List<Attribute> stored,
    Expression on,
    List<Clause> matched,
    List<Clause> notMatched,
    List<Clause> notMatchedBySource,
    Optional<Upsert> upsert,
    MergeIntoCommand command) {

  /** The statement as Delta records it in the table's history. */
  public DeltaOperations.Operation operation() {
    return DeltaActions.createMergeOperation(command);
  }

  /**
   * The rows to put.
   *
   * @param trimsKey for a key with a VARCHAR column: whether storing drops spaces from its end
   */
  public record Upsert(List<Expression> row, Optional<Expression> trimsKey) {}

  /**
   * One WHEN clause.
   *
   * @param row the value to store in each column of the table; empty if the clause deletes
   */
  public record Clause(Expression condition, List<Expression> row) {
    public boolean deletes() {
      return row.isEmpty();
    }
  }

  /** Delta's rule for whether several source rows may match one stored row. */
  public boolean allowsSeveralMatches() {
    return matched.isEmpty()
        ? notMatchedBySource.isEmpty()
        : matched.equals(List.of(new Clause(Expressions.TRUE, List.of())));
  }
}
