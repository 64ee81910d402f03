package io.dovetail.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import io.dovetail.TestSpark;
import io.dovetail.compat.Plans;
import io.dovetail.table.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.files.TahoeFileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/** Runs a statement on the column tables and its reference on the copies, and compares them. */
final class StatementChecker {
  /** The local property that marks the jobs of a generated statement. */
  static final String UNDER_TEST = "dovetail.test.fuzz";

  /** The errors of the expressions that have guards. */
  private static final Set<String> GUARDED_ERRORS =
      Set.of("DIVIDE_BY_ZERO", "REMAINDER_BY_ZERO", "INVALID_ARRAY_INDEX");

  /** The result of a write that failed because several source rows match one target row. */
  private static final List<String> CONFLICT = List.of("conflicting matches");

  /** What a check that did not fail has shown. */
  enum Outcome {
    SAME_ROWS,
    BOTH_EMPTY,
    BOTH_CONFLICT,
    /** Spark evaluates an expression before its guard on the copies too. */
    REFERENCE_FAILED
  }

  private final SparkSession spark;
  private final SparkSession reference;
  private final FuzzTables tables;
  private final Executor referenceExecutor;

  StatementChecker(
      SparkSession spark, SparkSession reference, FuzzTables tables, Executor referenceExecutor) {
    this.spark = spark;
    this.reference = reference;
    this.tables = tables;
    this.referenceExecutor = referenceExecutor;
  }

  /** Throws if the results differ. A write is undone, apart from the {@code mark} column. */
  Outcome checkStatement(
      Statement statement, String referenceSql, Map<String, String> settings, String markPrefix) {
    CompletableFuture<Optional<List<String>>> pending =
        CompletableFuture.supplyAsync(
            () -> runReference(reference, statement, referenceSql), referenceExecutor);
    settings.forEach(spark.conf()::set);
    List<String> actual;
    try {
      actual = runStatement(statement, markPrefix);
    } catch (Exception e) {
      if (isGuardedError(e)
          && (pending.join().isEmpty() || failsWithSettings(statement, referenceSql, settings))) {
        return Outcome.REFERENCE_FAILED;
      }
      throw e;
    }
    if (pending.join().isEmpty()) {
      return Outcome.REFERENCE_FAILED;
    }
    List<String> expected = pending.join().orElseThrow();
    assertSameRows(actual, expected);
    if (statement.kind() == Statement.Kind.SORTED_QUERY) {
      assertThat(getFirstColumn(actual)).as("sort keys").isEqualTo(getFirstColumn(expected));
    }
    if (expected.equals(CONFLICT)) {
      return Outcome.BOTH_CONFLICT;
    }
    return expected.isEmpty() ? Outcome.BOTH_EMPTY : Outcome.SAME_ROWS;
  }

  private List<String> runStatement(Statement statement, String markPrefix) {
    spark.sparkContext().setLocalProperty(UNDER_TEST, "true");
    try {
      Dataset<Row> result = spark.sql(statement.sql());
      if (statement.kind() != Statement.Kind.WRITE) {
        if (Settings.of(spark).columnScan()) {
          assertNoDeltaScan(result.queryExecution().optimizedPlan());
        }
        return TestSpark.rows(result);
      }
    } catch (Exception e) {
      if (hasCondition(
          e,
          Set.of(
              "DOVETAIL_CONFLICTING_MATCHES",
              "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE"))) {
        return CONFLICT;
      }
      throw e;
    } finally {
      spark.sparkContext().setLocalProperty(UNDER_TEST, null);
    }
    return readAndUndoChanges(statement.target(), markPrefix);
  }

  /** A table that Delta's scan reads gives the right rows without running any of our operators. */
  private static void assertNoDeltaScan(LogicalPlan plan) {
    assertThat(Plans.findAll(plan, LogicalRelation.class))
        .as("relations that Delta's scan reads")
        .noneMatch(scan ->
            scan.relation() instanceof HadoopFsRelation files
                && files.location() instanceof TahoeFileIndex);
  }

  /** The changes of the last write, in the format of its reference query. */
  private List<String> readAndUndoChanges(String table, String markPrefix) {
    List<String> changes = new ArrayList<>();
    Set<Long> missingIds = new TreeSet<>(tables.getRowIds(table));
    boolean hasInsertedRows = false;
    for (Row row : spark.sql("SELECT id, mark FROM " + table).collectAsList()) {
      boolean isInserted = !missingIds.remove(row.getLong(0));
      hasInsertedRows |= isInserted;
      if (isInserted || (!row.isNullAt(1) && row.getString(1).startsWith(markPrefix))) {
        changes.add(row.mkString(" | "));
      }
    }
    missingIds.forEach(id -> changes.add(id + " | " + Statement.DELETED));
    if (hasInsertedRows) {
      spark.sql("DELETE FROM " + table + " WHERE id < 0");
    }
    if (!missingIds.isEmpty()) {
      tables.restoreRows(table, missingIds);
    }
    return changes;
  }

  /** Empty if a guarded expression throws. */
  private static Optional<List<String>> runReference(
      SparkSession session, Statement statement, String sql) {
    List<String> rows;
    try {
      rows = TestSpark.rows(session, sql);
    } catch (Exception e) {
      if (isGuardedError(e)) {
        return Optional.empty();
      }
      throw e;
    }
    if (statement.kind() != Statement.Kind.WRITE) {
      return Optional.of(rows);
    }
    return Optional.of(
        Set.copyOf(getFirstColumn(rows)).size() < rows.size()
            ? CONFLICT
            : rows.stream().filter(row -> !row.endsWith(Statement.UNCHANGED)).toList());
  }

  /** Whether Spark evaluates a guard first depends on its plan and on code generation. */
  private boolean failsWithSettings(Statement statement, String sql, Map<String, String> settings) {
    SparkSession session = reference.cloneSession();
    settings.forEach(session.conf()::set);
    return runReference(session, statement, sql).isEmpty();
  }

  private static void assertSameRows(List<String> actual, List<String> expected) {
    if (!actual.stream().sorted().toList().equals(expected.stream().sorted().toList())) {
      throw new AssertionError(
          "Expected %d rows, got %d. Missing: %s. Unexpected: %s"
              .formatted(
                  expected.size(),
                  actual.size(),
                  sampleDifference(expected, actual),
                  sampleDifference(actual, expected)));
    }
  }

  private static List<String> sampleDifference(List<String> rows, List<String> subtracted) {
    List<String> difference = new ArrayList<>(rows);
    subtracted.forEach(difference::remove);
    return difference.subList(0, Math.min(5, difference.size()));
  }

  private static List<String> getFirstColumn(List<String> rows) {
    return rows.stream().map(row -> row.substring(0, row.indexOf(" | "))).toList();
  }

  private static boolean isGuardedError(Exception failure) {
    return hasCondition(failure, GUARDED_ERRORS);
  }

  private static boolean hasCondition(Exception failure, Set<String> conditions) {
    return Throwables.getCausalChain(failure).stream()
        .anyMatch(cause ->
            cause instanceof SparkThrowable error
                && conditions.contains(String.valueOf(error.getCondition())));
  }
}
