package io.dovetail.benchmarks;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * TPC-H's 22 queries. Only orders and lineitem have a layout. 6 million rows are scale factor 1.
 */
final class TpchQueriesSuite implements Suite {
  private static final List<String> COLOCATED = List.of("orders", "lineitem");
  private static final List<String> PLAIN =
      List.of("customer", "part", "partsupp", "supplier", "nation", "region");

  /**
   * These read no column table, so their plans are Delta's and only the extension's rules can cost
   * time.
   */
  private static final List<String> ON_PLAIN_TABLES = List.of("q2", "q11", "q16");

  private static final int PAIRS = 8;

  @Override
  public List<String> workloads() {
    return IntStream.rangeClosed(1, 22).mapToObj(number -> "q" + number).toList();
  }

  @Override
  public long defaultRows() {
    return (long) Tpch.LINEITEMS_PER_SCALE;
  }

  @Override
  public List<Engine> defaultEngines() {
    return List.of(Engine.DOVETAIL, Engine.DELTA);
  }

  /** Six of the tables are plain Delta tables in both runs, so both get the tuning for those. */
  @Override
  public Map<String, String> settings(Path warehouse) {
    return DeltaDialect.TUNING;
  }

  @Override
  public void generate(Data data, long rows) {
    Stream.concat(COLOCATED.stream(), PLAIN.stream())
        .forEach(name -> data.write(name, Tpch.rows(data, name, rows / Tpch.LINEITEMS_PER_SCALE)));
  }

  @Override
  public void run(Trial trial, long rows) {
    COLOCATED.forEach(name -> trial.prepare(Tpch.table(name), name));
    for (String name : PLAIN) {
      trial.sql(trial.create(name, trial.dialect().usingPlain(), trial.data().view(name)));
    }
    for (String workload : workloads()) {
      List<String> statements = Tpch.query(workload);
      int last = statements.size() - 1;
      statements.subList(0, last).forEach(trial::sql);
      trial.query(workload, 1, 2, run -> statements.get(last));
    }
    if (trial.dialect() instanceof DovetailDialect) {
      SessionPair sessions = SessionPair.beside(trial.data().spark());
      ON_PLAIN_TABLES.stream()
          .filter(trial::wants)
          .forEach(name -> sessions.compare(trial, name, PAIRS, Tpch.query(name).get(0)));
    }
  }
}
