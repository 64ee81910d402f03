package io.dovetail;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Suppliers;
import io.dovetail.compat.Scala;
import io.dovetail.log.FileTags;
import io.dovetail.log.TableRef;
import io.dovetail.parquet.PhysicalSchema;
import io.dovetail.table.ColumnTable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;

/**
 * What must hold of a column table after any statement. It reads with stock Delta and plain
 * Parquet, so that it shares no code with what it checks.
 */
public final class TableChecker {
  private final SparkSession spark;
  private final Supplier<SparkSession> stock;
  private final String name;

  public TableChecker(SparkSession spark, String name) {
    this.spark = spark;
    this.name = name;
    this.stock = Suppliers.memoize(() -> TestSpark.stockDelta(spark));
    SparkSession.setActiveSession(spark);
  }

  /** Delta takes the active session for the jobs that build a table's state. */
  private <T> T withStock(Function<SparkSession, T> work) {
    SparkSession.setActiveSession(stock.get());
    try {
      return work.apply(stock.get());
    } finally {
      SparkSession.setActiveSession(spark);
    }
  }

  public DeltaLog log() {
    try {
      TableIdentifier table = spark.sessionState().sqlParser().parseTableIdentifier(name);
      return DeltaLog.forTable(spark, spark.sessionState().catalog().getTableMetadata(table));
    } catch (AnalysisException e) {
      throw new AssertionError(e);
    }
  }

  public Snapshot snapshot() {
    return TableRef.of(log(), Scala.none()).refresh();
  }

  /** The live files, as Delta lists them. */
  public List<AddFile> files() {
    return withStock(session -> snapshot().allFiles().collectAsList());
  }

  public List<AddFile> foreignFiles() {
    ColumnTable table = ColumnTable.of(name, snapshot().metadata());
    return files().stream().filter(file -> !isLaidOut(file, table)).toList();
  }

  private static boolean isLaidOut(AddFile file, ColumnTable table) {
    return file.tagsOrEmpty().get(FileTags.LAYOUT).contains(table.layout());
  }

  /**
   * The rows, sorted as text, once stock Delta has read the same and the layout has been checked.
   */
  public List<String> rows() {
    List<Row> theirs = withStock(session -> session.table(name).collectAsList());
    List<String> rows = text(spark.table(name));
    assertThat(text(theirs)).as("what stock Delta reads").isEqualTo(rows);
    ColumnTable table = ColumnTable.of(name, snapshot().metadata());
    if (table.hasKey()) {
      List<Row> keys =
          theirs.stream()
              .map(row -> RowFactory.create(table.key().stream().map(row::get).toArray()))
              .toList();
      assertThat(keys).as("keys").doesNotHaveDuplicates().noneMatch(Row::anyNull);
    }
    if (table.isBucketed()) {
      checkLayout(table);
    }
    return rows;
  }

  /** Each row as JSON, which shows nested and binary values by content. */
  public static List<String> text(Dataset<Row> rows) {
    return text(rows.collectAsList());
  }

  private static List<String> text(List<Row> rows) {
    return rows.stream().map(Row::json).sorted().toList();
  }

  private void checkLayout(ColumnTable table) {
    Map<String, Integer> buckets = new HashMap<>();
    List<AddFile> ours = files().stream().filter(file -> isLaidOut(file, table)).toList();
    for (AddFile file : ours) {
      buckets.put(file.toPath().getName(), Integer.valueOf(file.tags().apply(FileTags.BUCKET)));
    }
    if (ours.isEmpty()) {
      return;
    }
    Column file = col("_metadata.file_name");
    Column position = col("_metadata.row_index");
    Column[] order =
        Stream.concat(Arrays.stream(columns(table, table.sortColumns())), Stream.of(position))
            .toArray(Column[]::new);
    List<Row> rows =
        stock
            .get()
            .read()
            .schema(PhysicalSchema.toStoredColumns(table.schema()))
            .parquet(
                ours.stream()
                    .map(each -> each.absolutePath(log()).toString())
                    .toArray(String[]::new))
            .select(
                file,
                functions.pmod(
                    functions.hash(columns(table, table.bucketColumns())),
                    functions.lit(table.buckets())),
                position,
                functions.row_number().over(Window.partitionBy(file).orderBy(order)))
            .collectAsList();
    for (Row row : rows) {
      assertThat(row.getInt(1))
          .as("bucket of a row in %s", row.get(0))
          .isEqualTo(buckets.get(row.getString(0)));
      assertThat(row.getLong(2))
          .as("place of a row in %s", row.get(0))
          .isEqualTo(row.getInt(3) - 1);
    }
  }

  private static Column[] columns(ColumnTable table, List<Integer> columns) {
    return Arrays.stream(table.select(columns).fieldNames())
        .map(name -> col(QuotingUtils.quoteIdentifier(name)))
        .toArray(Column[]::new);
  }
}
