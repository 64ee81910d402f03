package io.dovetail.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Colocated joins on string and composite keys, on wide rows, and with many matches a key. */
final class JoinsSuite implements Suite {
  private static final List<String> KINDS = List.of("string", "composite", "wide", "many");

  /** The right table has the left one's key for every fourth row, and an amount. */
  private record Kind(Shape left, long rows, List<String> on, String select) {}

  @Override
  public List<String> workloads() {
    return KINDS.stream().flatMap(kind -> Stream.of("ej_" + kind, "sej_" + kind)).toList();
  }

  @Override
  public long defaultRows() {
    return 10_000_000;
  }

  @Override
  public void generate(Data data, long rows) {
    for (String name : KINDS) {
      Kind kind = kind(name, rows);
      data.write(name + "_left", kind.left().rows(data, kind.rows()));
      List<String> columns = new ArrayList<>(kind.left().table().key());
      columns.add("tid AS amount");
      data.write(
          name + "_right",
          data.read(name + "_left")
              .where("pmod(xxhash64(order_id, 7), 4) = 0")
              .selectExpr(columns.toArray(String[]::new)));
    }
  }

  @Override
  public void run(Trial trial, long rows) {
    Dialect dialect = trial.dialect();
    for (String name : KINDS) {
      if (!trial.wants("ej_" + name, "sej_" + name)) {
        continue;
      }
      Kind kind = kind(name, rows);
      String left = name + "_left";
      String right = name + "_right";
      trial.prepare(kind.left().table().named(left), left);
      trial.prepare(kind.left().table().named(right), right);
      if (name.equals("wide")) {
        // A sum would read two columns of the hundred.
        trial.drain("ej_wide", 3, dialect.join(kind.select(), left, right, kind.on()));
      } else {
        String sum = dialect.join("sum(l.qty * r.amount)", left, right, kind.on());
        trial.query("ej_" + name, 1, 3, run -> sum);
      }
      trial.drain("sej_" + name, 2, dialect.sortedJoin(kind.select(), left, right, kind.on()));
    }
  }

  private static Kind kind(String name, long rows) {
    List<String> orderId = List.of("order_id");
    String narrow = "l.order_id, l.qty, r.amount";
    return switch (name) {
      case "string" -> new Kind(Shapes.named("string"), rows, orderId, narrow);
      case "wide" -> new Kind(Shapes.named("wide"), rows / 10, orderId, "l.*, r.amount");
      case "composite" -> new Kind(grouped(rows), rows, List.of("basket", "order_id"), narrow);
      default -> new Kind(grouped(rows), rows, List.of("basket"), narrow);
    };
  }

  /** Orders in baskets of sixteen on average, bucketed by basket. */
  private static Shape grouped(long rows) {
    return Shapes.orders(
        Table.keyed("orders", "basket", "order_id").bucketedBy("basket", 8),
        Shape.Draw.RANDOM,
        "id AS order_id",
        "pmod(xxhash64(id), " + rows / 16 + ") AS basket");
  }
}
