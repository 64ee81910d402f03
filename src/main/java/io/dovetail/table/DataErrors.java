package io.dovetail.table;

import io.dovetail.compat.Expressions;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The errors that a write meets while it runs. Only an unknown outcome may leave a change behind.
 */
public final class DataErrors {
  private static final String DUPLICATE_KEY = "DUPLICATE_KEY";
  private static final String CONFLICTING_MATCHES = "CONFLICTING_MATCHES";

  private DataErrors() {}

  public static DovetailException duplicateKey(String table, String key) {
    return new DovetailException(
        DUPLICATE_KEY,
        "Cannot write to %s: duplicate key %s. A key identifies one row. To replace the row that has it, use PUT INTO."
            .formatted(table, key),
        null);
  }

  public static boolean isDuplicateKey(DovetailException failure) {
    return failure.getCondition().endsWith(DUPLICATE_KEY);
  }

  public static boolean isConflictingMatches(DovetailException failure) {
    return failure.getCondition().endsWith(CONFLICTING_MATCHES);
  }

  public static DovetailException conflictingRows(String table, String key) {
    return new DovetailException(
        "CONFLICTING_ROWS",
        "Cannot write to %s: the source has differing rows for the key %s. Reduce the source to one row for each key, or give the table a sequence_column."
            .formatted(table, key),
        null);
  }

  public static DovetailException unorderedEvents(String table, String key) {
    return new DovetailException(
        "CONFLICTING_ROWS",
        "Cannot write to %s: the micro-batch has differing rows for the key %s, and its source gives them no order, as with files of one modification time or different partitions. Reduce the source to one row for each key, or give the table a sequence_column."
            .formatted(table, key),
        null);
  }

  public static DovetailException conflictingMatches(String table, String row) {
    return new DovetailException(
        CONFLICTING_MATCHES,
        "Cannot update %s: several source rows give different values to the row %s. Reduce the source to one row for each match, with GROUP BY or a filter."
            .formatted(table, row),
        null);
  }

  public static DovetailException nullValue(String table, String column) {
    return new DovetailException(
        "NULL_VALUE",
        "Cannot write NULL to the column %s of %s: key and sequence columns need a value. Supply one, or filter the row out."
            .formatted(column, table),
        null);
  }

  public static DovetailException unfitValue(String table, String column, RuntimeException cause) {
    String reason =
        String.valueOf(cause.getMessage())
            .lines()
            .findFirst()
            .orElse("")
            .replaceFirst(" SQLSTATE: \\w+$", "");
    return new DovetailException(
        "UNFIT_VALUE",
        "Cannot write a value to the column %s of %s: %s".formatted(column, table, reason),
        cause);
  }

  public static DovetailException floatOverflow(String table, String value) {
    return new DovetailException(
        "UNFIT_VALUE",
        "Cannot write %s to %s: it overflows FLOAT. Make the column DOUBLE."
            .formatted(value, table),
        null);
  }

  public static DovetailException unknownEvent(String table, String event) {
    return new DovetailException(
        "UNKNOWN_EVENT",
        "Cannot apply the event %s to %s. Use 0 or 1 to put a row and 2 to delete its key."
            .formatted(event, table),
        null);
  }

  public static DovetailException definitionChanged(String table) {
    return new DovetailException(
        "DEFINITION_CHANGED",
        "Cannot write to %s: its columns or key changed while the statement ran. Run the statement again."
            .formatted(table),
        null);
  }

  public static DovetailException dropped(String table) {
    return new DovetailException(
        "TABLE_DROPPED",
        "Cannot write to %s: the table was dropped while the statement ran. If it has been created again, run the statement again."
            .formatted(table),
        null);
  }

  public static DovetailException cancelled(String table, String scope) {
    return new DovetailException(
        "CANCELLED",
        "Cannot write to %s: %s was cancelled. Nothing was changed.".formatted(table, scope),
        null);
  }

  /** The one error after which the table may have changed. */
  public static DovetailException unknownOutcome(String table, Throwable cause) {
    return new DovetailException(
        "UNKNOWN_OUTCOME",
        "Cannot tell whether the commit to %s was made: it failed, and so did reading the log. Look at DESCRIBE HISTORY before running the statement again."
            .formatted(table),
        cause);
  }

  public static DovetailException tooManyConflicts(String table, Duration waited, Throwable last) {
    return new DovetailException(
        "TOO_MANY_CONFLICTS",
        "Cannot commit to %s: other writers kept committing first for %d seconds. Nothing was changed. Run the statement again, or raise %s."
            .formatted(table, waited.toSeconds(), Settings.RETRY_TIMEOUT),
        last);
  }

  public static DovetailException lockTimeout(String table, Duration timeout) {
    return new DovetailException(
        "LOCK_TIMEOUT",
        "Cannot write to %s: its write lock was not acquired within %d ms, because other writers held it. Nothing was changed. Run the statement again, or raise spark.dovetail.write.lockTimeout."
            .formatted(table, timeout.toMillis()),
        null);
  }

  public static DovetailException unsafeLogStore(String table, String scheme, String reason) {
    return new DovetailException(
        "UNSAFE_LOG_STORE",
        "Cannot write to %s: %s, so writers in separate processes could overwrite each other's commits. Nothing was changed. Name a log store in spark.delta.logStore.%s.impl when Spark starts: io.delta.storage.S3DynamoDBLogStore, or io.delta.storage.S3SingleDriverLogStore if only one process writes."
            .formatted(table, reason, scheme),
        null);
  }

  /** Shows some fields of a row, as the given columns. */
  public static String show(StructType columns, List<Integer> fields, InternalRow row) {
    Object[] values =
        IntStream.range(0, fields.size())
            .mapToObj(i ->
                row.isNullAt(fields.get(i))
                    ? null
                    : row.get(fields.get(i), columns.apply(i).dataType()))
            .toArray();
    return show(columns, new GenericInternalRow(values));
  }

  /** Shows the first values of a row as {@code (a = 1, b = x)}. */
  public static String show(StructType columns, InternalRow values) {
    StringJoiner text = new StringJoiner(", ", "(", ")");
    for (int i = 0; i < Math.min(columns.size(), 12); i++) {
      StructField column = columns.apply(i);
      Literal value =
          new Literal(
              values.isNullAt(i) ? null : values.get(i, column.dataType()), column.dataType());
      Object shown = Expressions.cast(value, DataTypes.StringType).eval(null);
      text.add(
          column.name() + " = " + StringUtils.abbreviate(Objects.toString(shown, "NULL"), 100));
    }
    return text.toString();
  }
}
