package io.dovetail.benchmarks;

import java.util.ArrayList;
import java.util.List;

/** The tables that the benchmarks run on. */
final class Shapes {
  static final int CUSTOMERS = 86_000;

  private static final String ORDER_ID = "id AS order_id";
  private static final Table BY_ORDER = Table.keyed("orders", "order_id");

  private Shapes() {}

  static Shape orders() {
    return named("orders");
  }

  static Shape named(String name) {
    return switch (name) {
      case "orders" -> orders(BY_ORDER, Shape.Draw.RANDOM, ORDER_ID);
      case "growing" -> orders(BY_ORDER, Shape.Draw.RECENT, ORDER_ID);
      case "string" ->
          orders(BY_ORDER, Shape.Draw.RANDOM, "concat('order-', lpad(id, 12, '0')) AS order_id");
      case "uuid" ->
          orders(
              BY_ORDER,
              Shape.Draw.RANDOM,
              "regexp_replace(md5(string(id)), '(.{8})(.{4})(.{4})(.{4})', '$1-$2-$3-$4-')"
                  + " AS order_id");
      case "snappydata" ->
          orders(
              Table.keyed("orders", "goods_id", "order_id", "datekey").bucketedBy("goods_id", 128),
              Shape.Draw.RANDOM,
              ORDER_ID,
              "pmod(xxhash64(id), 500000) AS goods_id");
      case "skewed" ->
          orders(
              Table.keyed("orders", "tenant", "order_id").bucketedBy("tenant", 8),
              Shape.Draw.RANDOM,
              ORDER_ID,
              "if(id % 2 = 0, 0, pmod(xxhash64(id), 1000)) AS tenant");
      case "wide" -> wide();
      case "tpch-orders" ->
          tpch("orders", 1_500_000, "o_totalprice", "t.o_orderstatus = 'F', t.o_shippriority = 1");
      case "tpch-lineitem" ->
          tpch("lineitem", 6_000_000, "l_extendedprice", "t.l_linestatus = 'F', t.l_tax = 0.05");
      case "tpch-customer" ->
          tpch("customer", 150_000, "c_acctbal", "t.c_mktsegment = 'RETAIL', t.c_nationkey = 1");
      default -> throw new IllegalArgumentException("Unknown shape " + name + ".");
    };
  }

  /** The usual value columns behind the given key columns. */
  static Shape orders(Table table, Shape.Draw draw, String... keys) {
    List<String> columns = new ArrayList<>(List.of(keys));
    columns.add(random(1, CUSTOMERS) + " AS cid");
    columns.add("int(" + random(2, 8) + ") AS status");
    columns.add("int(" + random(3, 100) + ") AS qty");
    columns.add(random(4, 100_000) + " / 100D AS price");
    columns.add("concat('note-', " + random(5, 100_000) + ") AS note");
    columns.add("int(20240101 + id % 12 * 100 + id % 28) AS datekey");
    columns.add(random(6, 1000) + " AS tid");
    return new Shape(
        table, 20_000_000, (data, ids, bound) -> ids, columns, draw, "t.status = 7, t.note = 'x'");
  }

  /** 100 columns, nine of them nested. */
  private static Shape wide() {
    Shape orders = orders();
    List<String> columns = new ArrayList<>(orders.columns());
    for (int i = columns.size(); i < 100; i++) {
      String value = random(i, 10_000);
      String column;
      if (i < 91) {
        column = List.of("%s", "int(%s)", "%s / 100D", "concat('v', %s)").get(i % 4);
      } else {
        column =
            List.of(
                    "named_struct('a', %1$s, 'b', string(%1$s))",
                    "array(%1$s, %1$s + 1, %1$s + 2)", "map('k', %s)")
                .get(i % 3);
      }
      columns.add(String.format(column, value) + " AS c" + i);
    }
    return new Shape(
        BY_ORDER, 2_000_000, orders.base(), columns, Shape.Draw.RANDOM, orders.constants());
  }

  private static Shape tpch(String name, long rowsPerScale, String amount, String constants) {
    return new Shape(
        Tpch.table(name),
        Math.min(rowsPerScale * 10, 6_000_000),
        (data, ids, bound) ->
            Tpch.numbered(data, name, 1.05 * bound / rowsPerScale).join(ids, "id"),
        Tpch.columnsChanging(name, amount),
        Shape.Draw.RANDOM,
        constants);
  }

  private static String random(int salt, long bound) {
    return String.format("pmod(xxhash64(id, version, %d), %d)", salt, bound);
  }
}
