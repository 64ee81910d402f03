package io.dovetail.write;

import io.dovetail.compat.Expressions;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** What one change row does to its table. A plan carries it as an INT. */
public enum RowOperation {
  /** Writes the row. */
  INSERT,
  /** Writes the row, as the new version of one that another change deletes by its address. */
  UPDATE,
  /** Deletes the stored row that has this row's key. */
  DELETE_BY_KEY,
  /** Deletes the stored row at this row's address. */
  DELETE_BY_ADDRESS;

  private static final RowOperation[] VALUES = values();

  static RowOperation fromCode(int code) {
    return VALUES[code];
  }

  @SuppressWarnings("EnumOrdinal")
  public Expression toLiteral() {
    return Expressions.literal(ordinal());
  }
}
