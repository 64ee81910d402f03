package io.dovetail.benchmarks;

/** The right side of the main joins: an amount for a random quarter of the orders. */
final class Payments {
  static final Table TABLE = Table.keyed("payments", "order_id");

  private Payments() {}

  static void generate(Data data, long orders) {
    data.write(
        "payments",
        data.range(orders / 4)
            .selectExpr(
                "pick(id, 9L, " + orders + "L) AS order_id",
                "pmod(xxhash64(id), 10000) AS amount"));
  }

  static String sum(Dialect dialect, String orders, String payments) {
    return dialect.join("sum(l.qty * r.amount)", orders, payments, TABLE.key());
  }

  static String sorted(Dialect dialect, String orders, String payments) {
    return dialect.sortedJoin("l.order_id, l.qty, r.amount", orders, payments, TABLE.key());
  }

  static void timeJoins(Trial trial, String sumWorkload, String sortedWorkload) {
    trial.query(sumWorkload, 1, 3, run -> sum(trial.dialect(), "orders", TABLE.name()));
    trial.drain(sortedWorkload, 2, sorted(trial.dialect(), "orders", TABLE.name()));
  }
}
