package io.dovetail.benchmarks;

import static org.apache.spark.sql.functions.expr;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Ten rounds of PUT, UPDATE ... WHERE EXISTS and UPDATE ... FROM JOIN on TPC-H, then a join. The
 * final rows must equal those that DuckDB reaches. 6 million rows are scale factor 1.
 */
final class TpchUpdatesSuite implements Suite {
  private static final int ROUNDS = 10;
  private static final List<String> TABLES = List.of("customer", "orders", "lineitem");
  private static final String SHIP = "t.l_linestatus = 'F', t.l_quantity = t.l_quantity + 1";
  private static final String REPRICE = "t.o_totalprice = t.o_totalprice + s.c_acctbal";
  private static final String TOTALS =
      "o_orderstatus, count(*) AS items, sum(o_totalprice) AS price, sum(l_quantity) AS quantity";

  @Override
  public List<String> workloads() {
    return List.of("round_statement", "ej");
  }

  @Override
  public long defaultRows() {
    return (long) Tpch.LINEITEMS_PER_SCALE;
  }

  @Override
  public List<Engine> defaultEngines() {
    return List.of(Engine.DOVETAIL);
  }

  @Override
  public void generate(Data data, long rows) {
    double scale = rows / Tpch.LINEITEMS_PER_SCALE;
    for (String name : TABLES) {
      data.write(name, Tpch.rows(data, name, scale));
    }
    // One row in five gets a new key: an unused order key, or a further line of its order.
    Dataset<Row> orders = changes(data, "orders", "o_orderkey, o_custkey");
    data.writeBatches(
        "put_orders",
        orders
            .withColumn("o_totalprice", expr("CAST(o_totalprice + batch + 1 AS DECIMAL(12,2))"))
            .withColumn("o_orderkey", expr("o_orderkey + if(o_custkey % 5 = 0, 8, 0)")));
    data.writeBatches(
        "put_lineitem",
        changes(data, "lineitem", "l_orderkey, l_linenumber")
            .withColumn("l_comment", expr("concat('round ', batch)"))
            .withColumn("l_linenumber", expr("l_linenumber + if(l_partkey % 5 = 0, 7, 0)")));
    data.writeBatches(
        "shipped",
        changes(data, "lineitem", "l_linenumber, l_orderkey")
            .select("batch", "l_orderkey", "l_linenumber"));
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement duckdb = connection.createStatement()) {
      for (String statement : reference(data)) {
        duckdb.execute(statement);
      }
    } catch (SQLException e) {
      throw new IllegalStateException("DuckDB could not run the rounds", e);
    }
  }

  @Override
  public void run(Trial trial, long rows) {
    Data data = trial.data();
    TABLES.forEach(name -> trial.prepare(Tpch.table(name), name));
    trial.write("round_statement", 0, ROUNDS * 4, run -> statement(trial, run / 4, run % 4));
    String items = "(SELECT l_orderkey AS o_orderkey, l_quantity FROM lineitem)";
    String totals =
        trial.dialect().join(TOTALS, "orders", items, List.of("o_orderkey")) + " GROUP BY 1";
    trial.query("ej", 1, 3, run -> totals);
    if (trial.wants("round_statement")) {
      for (String name : TABLES) {
        String expected = "TABLE " + data.view("duckdb_" + name);
        trial.requireSame(name + " here and in DuckDB", "TABLE " + name, expected);
      }
      trial.requireSame("the join here and in DuckDB", totals, "TABLE " + data.view("duckdb_join"));
    }
  }

  private static String statement(Trial trial, int round, int step) {
    Dialect dialect = trial.dialect();
    Data data = trial.data();
    Table orders = Tpch.table("orders");
    Table lineitem = Tpch.table("lineitem");
    return switch (step) {
      case 0 -> dialect.put(orders, data.view("put_orders", round));
      case 1 -> dialect.put(lineitem, data.view("put_lineitem", round));
      case 2 -> dialect.updateExists(lineitem, data.view("shipped", round), SHIP);
      default -> dialect.updateJoin(orders, "customer", customersOf(round), REPRICE);
    };
  }

  private static String customersOf(int round) {
    return "t.o_custkey = s.c_custkey AND s.c_nationkey = " + round;
  }

  /** One row in a hundred for each round. */
  private static Dataset<Row> changes(Data data, String name, String hashed) {
    return data.read(name)
        .withColumn("batch", expr("explode(sequence(0, " + (ROUNDS - 1) + "))"))
        .where("pmod(xxhash64(" + hashed + ", batch), 100) = 0");
  }

  private static List<String> reference(Data data) {
    List<String> script = new ArrayList<>();
    for (String name : TABLES) {
      script.add("CREATE TABLE " + name + " AS FROM " + files(data, name));
    }
    for (int round = 0; round < ROUNDS; round++) {
      for (String name : List.of("orders", "lineitem")) {
        String batch = files(data, "put_" + name + "/batch=" + round);
        script.add(
            String.format(
                "DELETE FROM %s t USING %s s WHERE %s", name, batch, Tpch.table(name).sameKey()));
        script.add("INSERT INTO " + name + " FROM " + batch);
      }
      script.add(
          String.format(
              "UPDATE lineitem t SET %s FROM %s s WHERE %s",
              SHIP.replace("t.", ""),
              files(data, "shipped/batch=" + round),
              Tpch.table("lineitem").sameKey()));
      script.add(
          String.format(
              "UPDATE orders t SET %s FROM customer s WHERE %s",
              REPRICE.replace("t.", ""), customersOf(round)));
    }
    for (String name : TABLES) {
      script.add(export(data, "FROM " + name, "duckdb_" + name));
    }
    String join = " FROM orders JOIN lineitem ON o_orderkey = l_orderkey GROUP BY 1";
    script.add(export(data, "SELECT " + TOTALS + join, "duckdb_join"));
    return script;
  }

  private static String files(Data data, String name) {
    return "read_parquet(" + quote(data.path(name) + "/*.parquet") + ", hive_partitioning = false)";
  }

  private static String export(Data data, String query, String name) {
    return "COPY (" + query + ") TO " + quote(data.path(name).toString()) + " (FORMAT parquet)";
  }

  private static String quote(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
