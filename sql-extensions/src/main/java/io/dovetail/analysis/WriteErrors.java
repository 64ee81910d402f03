package io.dovetail.analysis;

import com.google.errorprone.annotations.FormatMethod;
import com.google.errorprone.annotations.FormatString;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DovetailAnalysisException;
import java.util.List;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** The mistakes in a PUT, INSERT, UPDATE or DELETE that show before it runs. */
final class WriteErrors {
  private WriteErrors() {}

  static RuntimeException notDelta(String statement, String table) {
    return raise(
        "NOT_A_DELTA_TABLE",
        "Cannot run %s on %s: it is not a column table or a Delta table. Create it with USING column.",
        statement,
        table);
  }

  static RuntimeException noKey(String statement, ColumnTable table) {
    return raise(
        "NO_KEY",
        "Cannot run %s on %s: the table has no key. Create it with OPTIONS (key_columns '...'), or set the property dovetail.key_columns.",
        statement,
        table.name());
  }

  static RuntimeException unknownColumn(ColumnTable table, String column) {
    return raise(
        "UNKNOWN_COLUMN",
        "Cannot write to %s: the table %s has no such column. Its columns are: %s.",
        column,
        table.name(),
        String.join(", ", table.schema().fieldNames()));
  }

  static RuntimeException repeatedColumn(ColumnTable table, String column) {
    return raise(
        "REPEATED_COLUMN",
        "Cannot write to the column %s of %s twice. Name it once.",
        column,
        table.name());
  }

  static RuntimeException columnCount(ColumnTable table, List<String> expected, int given) {
    return raise(
        "COLUMN_COUNT",
        "Cannot write %d values to %d columns of %s (%s). Give one value for each, or list the columns.",
        given,
        expected.size(),
        table.name(),
        String.join(", ", expected));
  }

  static RuntimeException missingKey(ColumnTable table, String column) {
    return raise(
        "MISSING_KEY_COLUMN",
        "Cannot match rows of %s: the source has no single column %s. Select it once, under that name.",
        table.name(),
        column);
  }

  static RuntimeException wrongType(ColumnTable table, String column, DataType from, DataType to) {
    return raise(
        "WRONG_TYPE",
        "Cannot write %s to the column %s of %s, which is %s. Convert the value.",
        from.sql(),
        column,
        table.name(),
        to.sql());
  }

  static RuntimeException notTheTarget(String column, String target) {
    return raise(
        "NOT_THE_TARGET",
        "Cannot assign %s: it is not a column of the table being updated, %s. Qualify it with that name, or not at all.",
        column,
        target);
  }

  static RuntimeException ambiguousTarget(String table) {
    return raise(
        "AMBIGUOUS_TARGET",
        "Cannot tell which copy of %s to change: FROM holds it more than once. Qualify the SET columns with one alias, or name that alias as the target.",
        table);
  }

  static RuntimeException partitionInPut() {
    return unsupported("PARTITION in PUT INTO", "Select the values with the rest of the row.");
  }

  static RuntimeException otherFieldNames(StructType from, StructType to) {
    return unsupported(
        from.sql() + " as a value of " + to.sql(), "Give its fields the same names.");
  }

  static RuntimeException shadowedTarget(String name) {
    return unsupported(name + " as both the target and a WITH query", "Rename the WITH query.");
  }

  static RuntimeException timeTravelTarget(String table) {
    return unsupported(
        "a past version of " + table + " as the target",
        "Remove the version, or use RESTORE TABLE.");
  }

  static RuntimeException unsupportedOption(String reason) {
    return unsupported(
        "PUT or the streaming sink when " + reason,
        "Remove the option, which only Delta's own INSERT takes.");
  }

  static RuntimeException staleView() {
    return unsupported(
        "a view or DataFrame from before the table's columns changed", "Create it again.");
  }

  static RuntimeException wrappedTarget() {
    return unsupported(
        "the target in FROM under TABLESAMPLE, a column list, PIVOT, UNPIVOT, or an ASOF or NEAREST join",
        "Put that copy of the table in a subquery.");
  }

  static RuntimeException v2Connector(String setting) {
    return unsupported(
        "Delta's DataSource V2 connector to change a column table", "Unset " + setting + ".");
  }

  static RuntimeException aggregateInSet() {
    return unsupported("an aggregate or window function in SET", "Compute it in a subquery.");
  }

  static RuntimeException targetRightOfSemiJoin() {
    return unsupported("the target on the right of a semi or anti join", "Put it on the left.");
  }

  static RuntimeException volatileWithQuery(String function) {
    return unsupported(
        "a WITH query that calls " + function + "() more than once in an UPDATE or DELETE",
        "Store its rows first, with CACHE TABLE ... AS.");
  }

  static RuntimeException fileDetails() {
    return unsupported(
        "_metadata or input_file_name() of the target",
        "Select the rows to change into a table first.");
  }

  private static RuntimeException unsupported(String what, String remedy) {
    return raise("UNSUPPORTED_WRITE", "Cannot use %s. %s", what, remedy);
  }

  @FormatMethod
  private static RuntimeException raise(
      String condition, @FormatString String message, Object... values) {
    return DovetailAnalysisException.raise(
        condition, message.formatted(values), CurrentOrigin.get());
  }
}
