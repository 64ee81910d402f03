package io.dovetail.fuzz;

import io.dovetail.TestSpark;
import io.dovetail.table.Settings;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;

/**
 * Column tables with random layouts and histories, each with a Parquet copy that is computed from
 * the same expressions and never changes. All have {@link #COLUMNS}, of which {@code id} is unique.
 * The column tables also have {@code mark}, which only writes assign and no generated query reads.
 */
final class FuzzTables {
  static final List<String> COLUMNS = List.of("id", "k", "j", "qty", "Label", "Info", "Parts");

  /** The first four are colocated on {@code k}, which is the whole key of the first two. */
  static final List<String> NAMES =
      List.of("dense", "sparse", "composite", "keyless", "irregular", "unsorted");

  /** Every column but {@code id} and {@code k}, with zeros and NULLs at each nesting level. */
  private static final String VALUES =
      """
      int(id % 3) AS j, nullif(pmod(hash(id, k), 14), 13) AS qty, concat('n', id) AS Label,
      IF(id % 11 = 5, NULL, named_struct('Zip', nullif(int(id % 90), 7), 'Floor', int(id % 4),
        'Geo', IF(id % 7 = 2, NULL, named_struct('Lat', int(id % 5), 'City', concat('c', id % 6))))) AS Info,
      IF(id % 13 = 4, NULL, slice(array(named_struct('Num', int(id % 6), 'Size', int(id % 9)),
        named_struct('Num', 2, 'Size', nullif(int(id % 4), 1))), 1, int(id % 5 % 3))) AS Parts\
      """;

  private final SparkSession spark;
  private final SparkSession stockDelta;
  private final Choices choices;
  private final Map<String, Set<Long>> rowIds = new HashMap<>();
  private final StringBuilder layouts = new StringBuilder();

  /** Creates the tables in the current database of {@code spark}. */
  FuzzTables(SparkSession spark, Choices choices) {
    this.spark = spark;
    this.stockDelta = TestSpark.stockDelta(spark);
    this.choices = choices;
    // Compaction would remove the small and foreign files that the queries are to read.
    spark.conf().set(Settings.AUTO_COMPACTION, "false");
    String buckets = ", buckets '%d'".formatted(1 + choices.nextInt(3));
    createTable("dense", "id", 200, "key_columns 'k'" + buckets);
    createTable("sparse", "id * 2", 70, "key_columns 'k'" + buckets);
    createTable("composite", "id DIV 3", 240, "partition_by 'k', key_columns 'k,j'" + buckets);
    createTable("keyless", "nullif(id * 7 % 60, 14)", 150, "partition_by 'k'" + buckets);
    createTable(
        "irregular",
        choices.pickOne("id", "int(id)"),
        choices.pickOne(List.of(0, 3, 100, 100, 100)),
        choices.pickOne(
            "key_columns 'k', buckets '4'",
            "key_columns 'j,k'" + buckets,
            "key_columns 'Label'" + buckets,
            "partition_by 'k', key_columns 'id'" + buckets,
            ""));
    createTable("unsorted", "id", 90, "key_columns 'k'" + buckets);
  }

  Set<Long> getRowIds(String table) {
    return rowIds.get(table);
  }

  String describeLayouts() {
    return layouts.toString();
  }

  /** Inserts the rows with these {@code ids} from the table's copy. */
  void restoreRows(String table, Collection<Long> ids) {
    String idList = String.join(", ", ids.stream().map(String::valueOf).toList());
    Dataset<Row> rows = spark.sql(selectFromCopy(table, "id IN (" + idList + ")"));
    // The driver may write a local DataFrame without a job.
    (choices.nextChance(50) ? rows : spark.createDataFrame(rows.collectAsList(), rows.schema()))
        .write()
        .insertInto(table);
  }

  private static String selectFromCopy(String table, String condition) {
    return "SELECT %s, string(NULL) AS mark FROM %s_copy WHERE %s"
        .formatted(String.join(", ", COLUMNS), table, condition);
  }

  private void createTable(String name, String key, int rowCount, String options) {
    String rows =
        "SELECT id, k, %s FROM (SELECT id, %s AS k FROM range(0, %d, 1, 1))"
            .formatted(VALUES, key, rowCount);
    // A join with a partitioned table may get a dynamic partition filter.
    String partitioning = name.equals("composite") ? "PARTITIONED BY (j)" : "";
    stockDelta.sql(
        "CREATE TABLE %s_copy USING parquet %s AS %s".formatted(name, partitioning, rows));
    Set<Long> ids = new TreeSet<>();
    TestSpark.rows(stockDelta, "SELECT id FROM " + name + "_copy")
        .forEach(id -> ids.add(Long.valueOf(id)));
    rowIds.put(name, ids);

    boolean hasForeignFiles = name.equals("unsorted");
    int loadCount = hasForeignFiles ? 2 : 1 + choices.nextInt(3);
    String load = selectFromCopy(name, "id % " + loadCount + " = ");
    spark.sql(
        "CREATE TABLE %s USING column %s AS %s"
            .formatted(name, options.isEmpty() ? "" : "OPTIONS (" + options + ")", load + 0));
    for (int index = 1; index < loadCount; index++) {
      (hasForeignFiles ? stockDelta : spark).sql("INSERT INTO " + name + " " + load + index);
    }
    boolean hasDeletedRows = choices.nextChance(50);
    if (hasDeletedRows) {
      spark.sql("DELETE FROM " + name + " WHERE id % 9 = 1");
      spark.sql("INSERT INTO " + name + " " + selectFromCopy(name, "id % 9 = 1"));
    }
    layouts.append(
        "  %s (%s): k = %s, %d rows, %d loads, deleted rows: %s%n"
            .formatted(name, options, key, rowCount, loadCount, hasDeletedRows));
  }
}
