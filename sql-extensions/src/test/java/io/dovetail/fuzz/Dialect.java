package io.dovetail.fuzz;

/** The two texts of one generated statement. Both come from the same random sequence. */
enum Dialect {
  /** Reads the column tables, and may call join functions. */
  DOVETAIL,
  /** Reads the Parquet copies with Spark's own SQL. A write becomes a SELECT of its changes. */
  REFERENCE;

  String getTableName(String table) {
    return this == DOVETAIL ? table : table + "_copy";
  }
}
