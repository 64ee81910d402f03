package io.dovetail;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import java.lang.reflect.Field;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Adds our hint rules to the analyzer of a session with Hive support. Spark 4.1 builds that
 * analyzer without the hint rules of extensions, and no other kind of rule runs early enough.
 *
 * <p>No hook is handed the analyzer before its first run. So this is called before each statement
 * is parsed, and after each analysis for the writes of DataFrames, which follow one.
 */
final class HiveAnalyzer {
  private HiveAnalyzer() {}

  static void complete(SparkSession session, SparkSessionExtensions extensions) {
    Analyzer analyzer = session.sessionState().analyzer();
    if (analyzer.hintResolutionRules().nonEmpty()) {
      return;
    }
    List<Rule<LogicalPlan>> ours =
        list(extensions.buildHintResolutionRules(session)).stream()
            .filter(
                rule -> rule.getClass().getName().startsWith(HiveAnalyzer.class.getPackageName()))
            .toList();
    try {
      Field rules = Analyzer.class.getDeclaredField("hintResolutionRules");
      rules.setAccessible(true);
      rules.set(analyzer, seq(ours));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot add Dovetail's rules in this build of Spark", e);
    }
  }
}
