package io.dovetail.benchmarks;

import static java.util.Objects.requireNonNull;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.sql.Date;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/** TPC-H's tables and queries, from Trino's generator. Amounts are decimals, so sums are exact. */
final class Tpch {
  static final double LINEITEMS_PER_SCALE = 6_000_000;

  private static final int PARTS = 4;

  private Tpch() {}

  /** The layout of the three tables that change. Orders and their items are colocated. */
  static Table table(String name) {
    return switch (name) {
      case "customer" -> Table.keyed(name, "c_custkey");
      case "orders" -> Table.keyed(name, "o_orderkey");
      case "lineitem" ->
          Table.keyed(name, "l_orderkey", "l_linenumber").bucketedBy("l_orderkey", 8);
      default -> throw new IllegalArgumentException("No layout for " + name);
    };
  }

  static Dataset<Row> rows(Data data, String name, double scale) {
    return data.spark().createDataFrame(generate(data, name, scale), schema(name));
  }

  /** The rows with their number in the column {@code id}. They are generated once. */
  static Dataset<Row> numbered(Data data, String name, double scale) {
    String all = "all_" + name;
    if (!Files.exists(data.path(all))) {
      JavaRDD<Row> rows =
          generate(data, name, scale).zipWithIndex().map(pair -> append(pair._1(), pair._2()));
      data.write(all, data.spark().createDataFrame(rows, schema(name).add("id", "bigint")));
    }
    return data.read(all);
  }

  /** A table's columns, with one amount raised by the row's {@code version}. */
  static List<String> columnsChanging(String name, String amount) {
    String raised = String.format("CAST(%s + version AS DECIMAL(12,2)) AS %s", amount, amount);
    return Arrays.stream(schema(name).fieldNames())
        .map(column -> column.equals(amount) ? raised : column)
        .toList();
  }

  /** The statements of a query in Spark's SQL. The last gives the answer. */
  static List<String> query(String name) {
    try (InputStream in = TpchTable.class.getResourceAsStream("queries/" + name + ".sql")) {
      String text =
          new String(requireNonNull(in).readAllBytes(), StandardCharsets.UTF_8)
              .replaceAll("(?m)^--.*", "")
              .replaceAll("decimal '([0-9.]+)'", "$1")
              .replaceAll("CREATE (OR REPLACE )?VIEW", "CREATE OR REPLACE TEMP VIEW");
      return Arrays.stream(text.split(";", -1)).filter(part -> !part.isBlank()).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JavaRDD<Row> generate(Data data, String name, double scale) {
    return JavaSparkContext.fromSparkContext(data.spark().sparkContext())
        .parallelize(IntStream.rangeClosed(1, PARTS).boxed().toList(), PARTS)
        .flatMap(part -> part(TpchTable.getTable(name), scale, part));
  }

  private static <E extends TpchEntity> Iterator<Row> part(
      TpchTable<E> table, double scale, int part) {
    Iterator<E> entities = table.createGenerator(scale, part, PARTS).iterator();
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return entities.hasNext();
      }

      @Override
      public Row next() {
        E entity = entities.next();
        return RowFactory.create(
            table.getColumns().stream().map(column -> value(column, entity)).toArray());
      }
    };
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E entity) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(entity);
      case INTEGER -> column.getInteger(entity);
      case DATE -> Date.valueOf(LocalDate.ofEpochDay(column.getDate(entity)));
      case DOUBLE -> BigDecimal.valueOf(Math.round(column.getDouble(entity) * 100), 2);
      case VARCHAR -> column.getString(entity);
    };
  }

  private static StructType schema(String name) {
    StructType schema = new StructType();
    for (TpchColumn<?> column : TpchTable.getTable(name).getColumns()) {
      String type =
          switch (column.getType().getBase()) {
            case IDENTIFIER -> "bigint";
            case INTEGER -> "int";
            case DATE -> "date";
            case DOUBLE -> "decimal(12,2)";
            case VARCHAR -> "string";
          };
      schema = schema.add(column.getColumnName(), type);
    }
    return schema;
  }

  private static Row append(Row row, long id) {
    Object[] values = new Object[row.size() + 1];
    Arrays.setAll(values, i -> i < row.size() ? row.get(i) : id);
    return RowFactory.create(values);
  }
}
