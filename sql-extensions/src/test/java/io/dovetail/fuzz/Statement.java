package io.dovetail.fuzz;

/**
 * A generated statement in one {@link Dialect}.
 *
 * @param target the table that a {@link Kind#WRITE} changes, and otherwise empty
 */
record Statement(Kind kind, String sql, String target) {
  /** How the two results are compared. */
  enum Kind {
    /** The same rows in any order. */
    QUERY,
    /** The same rows, with the same sequence of values in the first column. */
    SORTED_QUERY,
    /**
     * The reference returns an {@code id} and a change for each affected row: {@link #DELETED},
     * {@link #UNCHANGED} or the new {@code mark}. If an {@code id} repeats, the write must fail.
     */
    WRITE
  }

  static final String DELETED = "deleted";
  static final String UNCHANGED = "unchanged";

  static Statement ofQuery(Kind kind, String sql) {
    return new Statement(kind, sql, "");
  }
}
