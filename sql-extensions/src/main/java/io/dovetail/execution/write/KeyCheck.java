package io.dovetail.execution.write;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DataErrors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.delta.SnapshotDescriptor;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.RemoveFile;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Reads a table's keys before a commit, and fails it if one would be NULL or repeat. */
public record KeyCheck(SnapshotDescriptor snapshot, ColumnTable table) {
  private static final String IS_NEW = "new";

  /** Whether the actions bring rows that the table does not have yet. */
  public static boolean addsRows(List<Action> actions) {
    return !getWrittenPaths(actions).isEmpty();
  }

  /** Checks the rows that the actions add, against each other and against those that stay. */
  public void checkCommit(List<AddFile> before, List<Action> actions) {
    Set<String> written = getWrittenPaths(actions);
    if (!written.isEmpty()) {
      checkFiles(applyActions(before, actions), file -> written.contains(file.path()));
    }
  }

  /** Checks all rows, for a key that is new to the table. */
  public void checkAllRows(List<AddFile> before, List<Action> actions) {
    checkFiles(applyActions(before, actions), file -> true);
  }

  private static Set<String> getRemovedPaths(List<Action> actions) {
    return actions.stream()
        .filter(RemoveFile.class::isInstance)
        .map(action -> ((RemoveFile) action).path())
        .collect(Collectors.toSet());
  }

  private static Stream<AddFile> getAddedFiles(List<Action> actions) {
    return actions.stream().filter(AddFile.class::isInstance).map(AddFile.class::cast);
  }

  private static Set<String> getWrittenPaths(List<Action> actions) {
    Set<String> removed = getRemovedPaths(actions);
    return getAddedFiles(actions)
        .filter(AddFile::dataChange)
        .map(AddFile::path)
        .filter(path -> !removed.contains(path))
        .collect(Collectors.toSet());
  }

  private static List<AddFile> applyActions(List<AddFile> before, List<Action> actions) {
    Set<String> removed = getRemovedPaths(actions);
    return Stream.concat(
            getAddedFiles(actions), before.stream().filter(file -> !removed.contains(file.path())))
        .toList();
  }

  private void checkFiles(List<AddFile> live, Predicate<AddFile> isNew) {
    if (live.isEmpty()) {
      return;
    }
    StructType key = table.select(table.key());
    Column[] names =
        IntStream.range(0, key.size()).mapToObj(i -> functions.col("k" + i)).toArray(Column[]::new);
    Column isNull = Arrays.stream(names).map(Column::isNull).reduce(Column::or).orElseThrow();
    Dataset<Row> newKeys = readKeys(key, live.stream().filter(isNew).toList());
    // With few new keys, adaptive execution broadcasts them, and the old keys are not shuffled.
    Dataset<Row> oldKeys =
        readKeys(key, live.stream().filter(isNew.negate()).toList())
            .join(newKeys, newKeys.columns(), "left_semi");
    List<Row> violations =
        newKeys
            .withColumn(IS_NEW, functions.lit(1))
            .union(oldKeys.withColumn(IS_NEW, functions.lit(0)))
            .groupBy(names)
            .agg(functions.count(IS_NEW).as("copies"), functions.max(IS_NEW).as(IS_NEW))
            .where(functions.col(IS_NEW).equalTo(1).and(functions.col("copies").gt(1).or(isNull)))
            .select(names)
            .takeAsList(1);
    for (Row row : violations) {
      for (int i = 0; i < key.size(); i++) {
        if (row.isNullAt(i)) {
          throw DataErrors.nullValue(table.name(), key.apply(i).name());
        }
      }
      throw DataErrors.duplicateKey(
          table.name(),
          DataErrors.show(
              key, (InternalRow) CatalystTypeConverters.createToCatalystConverter(key).apply(row)));
    }
  }

  private Dataset<Row> readKeys(StructType key, List<AddFile> files) {
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < key.size(); i++) {
      columns.add(functions.col(QuotingUtils.quoteIdentifier(key.apply(i).name())).as("k" + i));
    }

    return snapshot
        .deltaLog()
        .createDataFrame(snapshot, seq(files), /* isStreaming= */ false, Scala.none())
        .select(columns.toArray(Column[]::new));
  }
}
