package io.dovetail.benchmarks;

import io.dovetail.compat.Scala;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;

/**
 * Finds what the extension costs a statement that does not use it. Two sessions of one JVM, one
 * with only Delta's extension, take turns, since the difference is less than that between two JVMs.
 */
record SessionPair(SparkSession ours, SparkSession stock) {
  static SessionPair beside(SparkSession ours) {
    SparkSessionExtensions delta = new SparkSessionExtensions();
    new io.delta.sql.DeltaSparkSessionExtension().apply(delta);
    return new SessionPair(
        ours,
        new org.apache.spark.sql.classic.SparkSession(
            ours.sparkContext(),
            Scala.some(ours.sharedState()),
            Scala.none(),
            delta,
            Scala.map(Map.<String, String>of()),
            Scala.map(Map.<String, String>of())));
  }

  /**
   * Notes the median ratio, and returns our times. Who goes first changes from pair to pair. A
   * quarter as many pairs again warm up.
   */
  double[] compare(Trial trial, String name, int pairs, String sql) {
    double[] seconds = new double[pairs];
    double[] ratios = new double[pairs];
    for (int pair = -pairs / 4; pair < pairs; pair++) {
      boolean oursFirst = pair % 2 == 0;
      double first = time(oursFirst ? ours : stock, sql);
      double second = time(oursFirst ? stock : ours, sql);
      if (pair >= 0) {
        seconds[pair] = oursFirst ? first : second;
        ratios[pair] = oursFirst ? first / second : second / first;
      }
    }
    SparkSession.setActiveSession(ours);
    Arrays.sort(ratios);
    trial.note(
        name + ", median of with / without",
        String.format(Locale.ROOT, "%.3f", (ratios[(pairs - 1) / 2] + ratios[pairs / 2]) / 2));
    return seconds;
  }

  private static double time(SparkSession session, String sql) {
    SparkSession.setActiveSession(session);
    long start = System.nanoTime();
    session.sql(sql).collectAsList();
    return (System.nanoTime() - start) / 1e9;
  }
}
