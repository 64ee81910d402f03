package io.dovetail.benchmarks;

import java.util.List;

/** The load, the batch PUT and the batch UPDATE on a table of any shape. */
record ShapeSuite(Shape shape) implements Suite {
  private static final int PUTS = 10;
  private static final int UPDATES = 4;

  /** A batch's size, cut down for a small table. */
  static long batchSize(long size, long rows) {
    return Math.min(size, rows / 4);
  }

  @Override
  public List<String> workloads() {
    return List.of("load", "put_45k", "update_exists_45k");
  }

  @Override
  public long defaultRows() {
    return shape.defaultRows();
  }

  @Override
  public void generate(Data data, long rows) {
    long size = batchSize(45_000, rows);
    data.write("rows", shape.rows(data, rows));
    data.write("sample", data.read("rows").limit((int) Math.min(100_000, rows / 10)));
    data.writeBatches("put_45k", shape.batches(data, rows, size, PUTS + 1, 1));
    data.writeBatches("keys_45k", shape.keys(data, rows, size, UPDATES + 1, 2));
  }

  @Override
  public void run(Trial trial, long rows) {
    load(trial);
    putAndUpdate(trial);
    trial.checksum(shape.table());
  }

  /** A small table, on which the statements that run only once warm up. */
  Table sample() {
    return shape.table().named("sample");
  }

  void load(Trial trial) {
    trial.prepare(sample(), "sample");
    trial.load(shape.table(), "rows");
  }

  void putAndUpdate(Trial trial) {
    Dialect dialect = trial.dialect();
    Data data = trial.data();
    Table table = shape.table();
    trial.write("put_45k", 1, PUTS, run -> dialect.put(table, data.view("put_45k", run)));
    trial.write(
        "update_exists_45k",
        1,
        UPDATES,
        run -> dialect.updateExists(table, data.view("keys_45k", run), shape.constants()));
  }
}
