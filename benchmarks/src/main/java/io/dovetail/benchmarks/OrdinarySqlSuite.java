package io.dovetail.benchmarks;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What the extension costs statements that do not use it. */
final class OrdinarySqlSuite extends DovetailSuite {
  private record Case(String name, int pairs, String sql) {}

  private static final List<Case> CASES =
      List.of(
          new Case("constant", 500, "SELECT 1 + 1"),
          new Case(
              "parquet_sums",
              150,
              "SELECT status, sum(qty) FROM source_rows WHERE price > 5 GROUP BY status"),
          new Case(
              "parquet_join",
              100,
              "SELECT count(*) FROM source_rows a JOIN source_rows b USING (cid) WHERE a.qty = 1"),
          new Case(
              "delta_sums",
              60,
              "SELECT status, sum(qty) FROM plain WHERE price > 5 GROUP BY status"),
          new Case(
              "delta_insert", 20, "INSERT INTO plain SELECT * FROM source_rows WHERE order_id = 1"),
          new Case("delta_update", 80, "UPDATE plain SET qty = qty + 1 WHERE order_id = 1"));

  @Override
  public List<String> workloads() {
    return CASES.stream().map(Case::name).toList();
  }

  @Override
  public long defaultRows() {
    return 100_000;
  }

  @Override
  public Map<String, String> settings(Path warehouse) {
    return DeltaDialect.TUNING;
  }

  @Override
  public void run(Trial trial, long rows) {
    trial.sql(trial.create("plain", "USING delta", trial.data().view("rows")));
    SessionPair sessions = SessionPair.beside(trial.data().spark());
    new Data(sessions.stock(), trial.data().path("")).view("rows");
    for (Case each : CASES) {
      if (trial.wants(each.name())) {
        trial.record(each.name(), sessions.compare(trial, each.name(), each.pairs(), each.sql()));
      }
    }
  }
}
