package io.dovetail.table;

import com.google.errorprone.annotations.FormatMethod;
import com.google.errorprone.annotations.FormatString;
import java.util.Collection;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The errors in a table's definition or in the settings. */
public final class TableErrors {
  private TableErrors() {}

  public static RuntimeException unknownOption(String option, Collection<String> known) {
    return raise(
        "UNKNOWN_OPTION",
        "Cannot use the option '%s': a column table does not have it. The options are: %s.",
        option,
        String.join(", ", known));
  }

  public static RuntimeException repeatedOption(String option) {
    return raise("INVALID_OPTION", "Cannot use the option '%s' twice. Keep one.", option);
  }

  public static RuntimeException badOption(String option, String value, String expected) {
    return raise(
        "INVALID_OPTION",
        "Cannot set the option %s to '%s': it takes %s.",
        option,
        value,
        expected);
  }

  public static RuntimeException expireRefused() {
    return raise(
        "INVALID_OPTION",
        "Cannot use the option expire: rows never expire, and ignoring it would change results. Remove it and DELETE old rows.");
  }

  public static RuntimeException unknownColumn(String option, String column, StructType schema) {
    return raise(
        "UNKNOWN_COLUMN",
        "Cannot use '%s' in %s: the table has no such column. Its columns are: %s.",
        column,
        option,
        String.join(", ", schema.fieldNames()));
  }

  public static RuntimeException unfitKeyType(String option, StructField column) {
    return raise(
        "UNSUPPORTED_KEY_TYPE",
        "Cannot use the column %s in %s: values of type %s have no exact order. Use an integer, decimal, boolean, date, timestamp, binary or default-collation string column.",
        column.name(),
        option,
        column.dataType().sql());
  }

  public static RuntimeException notColocated(String other, String reason) {
    return raise("NOT_COLOCATED", "Cannot colocate with %s: %s.", other, reason);
  }

  public static RuntimeException newerFormat(String table, String version) {
    return raise(
        "NEWER_TABLE_FORMAT",
        "Cannot write to %s: it has table format version %s and this release knows version %d. Upgrade Dovetail.",
        table,
        version,
        TableOptions.CURRENT_FORMAT);
  }

  public static RuntimeException missingCatalog() {
    return raise(
        "MISSING_DELTA_CATALOG",
        "Cannot use column tables without Delta's catalog. Start Spark with --conf spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog");
  }

  public static RuntimeException clauseRefused(String clause) {
    return raise(
        "UNSUPPORTED_CLAUSE",
        "Cannot use %s on a column table. Lay it out with OPTIONS (partition_by '...', buckets '...').",
        clause);
  }

  public static RuntimeException cannotLayOut(String table, String reason) {
    return raise(
        "CANNOT_LAY_OUT",
        "Cannot lay %s out in buckets: %s. Use OPTIMIZE without FULL, or copy the rows into a new column table.",
        table,
        reason);
  }

  public static RuntimeException needsTableName(String function) {
    return raise(
        "INVALID_ARGUMENT",
        "Cannot call %s so: it takes a table's name as one string, such as 'orders'.",
        function);
  }

  public static RuntimeException noColumnTable(String function, String table) {
    return raise(
        "NOT_A_COLUMN_TABLE",
        "Cannot call %s on %s: there is no column table of that name. For other Delta tables, use DESCRIBE DETAIL.",
        function,
        table);
  }

  public static RuntimeException constraintRefused() {
    return raise(
        "UNSUPPORTED_CLAUSE",
        "Cannot use UNIQUE or FOREIGN KEY on a column table: it would not be enforced. PRIMARY KEY, NOT NULL and CHECK are.");
  }

  public static RuntimeException repeatedConstraint(String name) {
    return raise(
        "UNSUPPORTED_CLAUSE",
        "Cannot name two constraints %s: only one would be kept. Rename one.",
        name);
  }

  public static RuntimeException locationTaken(String directory) {
    return raise(
        "LOCATION_TAKEN",
        "Cannot create a table at %s: another table is there. Remove it, or give that LOCATION to CREATE OR REPLACE TABLE.",
        directory);
  }

  public static RuntimeException optionInClone() {
    return raise(
        "UNSUPPORTED_CLAUSE",
        "Cannot set a dovetail property in CLONE: the rows would not be checked. Set it afterwards with ALTER TABLE.");
  }

  public static RuntimeException noColumns() {
    return raise(
        "NO_COLUMNS",
        "Cannot create a column table without columns. List them or add AS with a query. To name a table that exists at a LOCATION, use USING delta.");
  }

  public static RuntimeException layoutColumnChanged(String table, String column) {
    return raise(
        "LAYOUT_COLUMN_CHANGED",
        "Cannot drop, rename or retype the column %s of %s: it is a key, bucket or sequence column. Copy the rows into a new table instead.",
        column,
        table);
  }

  static RuntimeException badSetting(String key, String value, String example) {
    return raise(
        "INVALID_SETTING", "Cannot read '%s' as %s. Give a value like '%s'.", value, key, example);
  }

  @FormatMethod
  private static RuntimeException raise(
      String condition, @FormatString String message, Object... values) {
    return DovetailAnalysisException.raise(
        condition, message.formatted(values), CurrentOrigin.get());
  }
}
