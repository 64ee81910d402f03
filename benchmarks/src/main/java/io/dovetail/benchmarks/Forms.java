package io.dovetail.benchmarks;

import io.delta.tables.DeltaMergeBuilder;
import io.delta.tables.DeltaTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;

/** Each form of a write, as a user of stock Delta would write it. */
class Forms {
  private static final String CLAUSES =
      "WHEN MATCHED AND s.ok THEN UPDATE SET amount = t.amount + s.amount WHEN MATCHED AND s.amount < 10 THEN DELETE WHEN NOT MATCHED THEN INSERT *";
  static final String SAME_KEY = "t.reading_id = s.reading_id";
  static final List<String> SOME_COLUMNS = List.of("reading_id", "amount", "revision");
  private static final List<String> NEW_KEYS =
      List.of(
          "xxhash64(reading_id, revision) AS reading_id",
          "device",
          "taken",
          "amount",
          "ok",
          "tags",
          "revision");
  private static final String INSERT = " WHEN NOT MATCHED THEN INSERT *";
  private static final String NOT_OLDER = "s.revision >= t.revision";

  /**
   * One write.
   *
   * @param sql has {@code %s} for the source
   * @param call the same write, from a DataFrame
   */
  record Form(String sql, Consumer<Dataset<Row>> call) {}

  /** What follows the column list of a table with these options. Delta has no use for them. */
  String using(String options) {
    return new DeltaDialect().using(Table.keyed("any"));
  }

  Form put(String table) {
    return new Form(
        merge(table) + "WHEN MATCHED THEN UPDATE SET *" + INSERT,
        rows ->
            merge(table, rows).whenMatched().updateAll().whenNotMatched().insertAll().execute());
  }

  Form putColumns(String table) {
    List<String> whole = new ArrayList<>(SOME_COLUMNS);
    whole.addAll(
        List.of(
            "string(NULL) AS device",
            "timestamp(NULL) AS taken",
            "boolean(NULL) AS ok",
            "CAST(NULL AS ARRAY<STRING>) AS tags"));
    return selecting(whole, put(table));
  }

  Form putBySequence(String table) {
    return new Form(
        merge(table) + "WHEN MATCHED AND " + NOT_OLDER + " THEN UPDATE SET *" + INSERT,
        rows ->
            merge(table, rows)
                .whenMatched(NOT_OLDER)
                .updateAll()
                .whenNotMatched()
                .insertAll()
                .execute());
  }

  /** An insert that cannot repeat a key. */
  Form insert(String table) {
    return selecting(
        NEW_KEYS,
        new Form(
            merge(table) + INSERT,
            rows -> merge(table, rows).whenNotMatched().insertAll().execute()));
  }

  final Form append(String table) {
    return selecting(
        NEW_KEYS,
        new Form(
            "INSERT INTO " + table + " SELECT * FROM %s", rows -> rows.write().insertInto(table)));
  }

  Form update(String table) {
    return new Form(
        merge(table) + "WHEN MATCHED THEN UPDATE SET amount = s.amount",
        rows ->
            merge(table, rows).whenMatched().updateExpr(Map.of("amount", "s.amount")).execute());
  }

  Form delete(String table) {
    return new Form(
        merge(table) + "WHEN MATCHED THEN DELETE",
        rows -> merge(table, rows).whenMatched().delete().execute());
  }

  final Form mergeClauses(String table) {
    return new Form(
        merge(table) + CLAUSES,
        rows ->
            merge(table, rows)
                .whenMatched("s.ok")
                .updateExpr(Map.of("amount", "t.amount + s.amount"))
                .whenMatched("s.amount < 10")
                .delete()
                .whenNotMatched()
                .insertAll()
                .execute());
  }

  DataStreamWriter<Row> sink(String table, Dataset<Row> stream) {
    Consumer<Dataset<Row>> put = putBySequence(table).call();
    return stream
        .writeStream()
        .foreachBatch((VoidFunction2<Dataset<Row>, Long>) (rows, batch) -> put.accept(rows));
  }

  /** The form, on a select list over its source. */
  static Form selecting(List<String> columns, Form form) {
    return new Form(
        form.sql().formatted("(SELECT " + String.join(", ", columns) + " FROM %s)"),
        rows -> form.call().accept(rows.selectExpr(columns.toArray(String[]::new))));
  }

  private static String merge(String table) {
    return "MERGE INTO " + table + " t USING %s s ON " + SAME_KEY + " ";
  }

  private static DeltaMergeBuilder merge(String table, Dataset<Row> source) {
    return DeltaTable.forName(source.sparkSession(), table).as("t").merge(source.as("s"), SAME_KEY);
  }
}
