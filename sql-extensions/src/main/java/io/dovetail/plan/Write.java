package io.dovetail.plan;

import io.dovetail.log.ReplayToken;
import io.dovetail.table.TableOperation;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * What a statement does with the rows of its query.
 *
 * <p>The query's first fields are new values, already cast, for {@code columns}. For PUT, INSERT
 * and OVERWRITE rows match by key, and the {@code extras} follow the values. For UPDATE and DELETE
 * the query reads the rows that it matches, under a {@link TargetRows} mark. For MERGE the query is
 * the source, and {@code merge} has the rest.
 */
public record Write(
    Kind kind,
    List<Integer> columns,
    List<Extra> extras,
    Optional<ReplayToken> token,
    Optional<Merge> merge) {
  /** The statement. */
  public enum Kind {
    /** Replaces the row that has the key, or inserts. */
    PUT,
    /** Inserts, and fails if the key exists. */
    INSERT,
    /** Deletes all rows, and inserts. */
    OVERWRITE,
    UPDATE,
    DELETE,
    MERGE;

    public TableOperation getOperation() {
      return switch (this) {
        case INSERT, OVERWRITE -> TableOperation.WRITE;
        case PUT, MERGE -> TableOperation.MERGE;
        case UPDATE -> TableOperation.UPDATE;
        case DELETE -> TableOperation.DELETE;
      };
    }
  }

  /** A field after the values. */
  public enum Extra {
    /** True if the row deletes its key. */
    DELETES,
    /** A number that is greater for a later row of the source. */
    ARRIVAL,
    /** The row's {@link EventOrigin}. Without it, {@link #ARRIVAL} is a total order. */
    ORIGIN
  }

  public static Write of(Kind kind, List<Integer> columns) {
    return new Write(kind, columns, List.of(), Optional.empty(), Optional.empty());
  }

  public static Write of(Merge merge) {
    return new Write(Kind.MERGE, List.of(), List.of(), Optional.empty(), Optional.of(merge));
  }

  public boolean matchesByKey() {
    return kind == Kind.PUT || kind == Kind.INSERT || kind == Kind.OVERWRITE;
  }

  public Optional<Integer> field(Extra extra) {
    return extras.contains(extra)
        ? Optional.of(columns.size() + extras.indexOf(extra))
        : Optional.empty();
  }

  /** The query's fields for some of the table's columns. */
  public List<Integer> fields(List<Integer> tableColumns) {
    return tableColumns.stream().map(columns::indexOf).toList();
  }

  public boolean assignsAny(List<Integer> tableColumns) {
    return !Collections.disjoint(columns, tableColumns);
  }

  @Override
  public String toString() {
    return kind.name();
  }
}
