package io.dovetail.runtime;

import static io.dovetail.compat.Scala.list;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;
import scala.Function1;
import scala.collection.mutable.Buffer;

/**
 * The rules of extensions other than Dovetail and Delta. One that authorizes or audits statements
 * knows only Spark's and Delta's plan nodes, and so has to be shown those.
 */
public final class OtherExtensions {
  private static final List<String> KNOWN_BUILDERS =
      List.of("io.dovetail.DovetailExtensions$", "io.delta.sql.", "org.apache.spark.sql.delta.");
  private static final List<Field> BUILDER_LISTS =
      Arrays.stream(SparkSessionExtensions.class.getDeclaredFields())
          .filter(field -> field.getType() == Buffer.class && field.trySetAccessible())
          .toList();

  private OtherExtensions() {}

  /** Analyses, optimizes and plans without running, if another extension has rules to apply. */
  public static void checkPlan(SparkSession spark, Supplier<LogicalPlan> plan) {
    if (spark.experimental().extraOptimizations().nonEmpty()
        || spark.experimental().extraStrategies().nonEmpty()
        || findBuilders(spark, BUILDER_LISTS.stream()).findAny().isPresent()) {
      spark
          .sessionState()
          .executePlan(plan.get(), CommandExecutionMode.SKIP())
          .assertSparkPlanPrepared();
    }
  }

  /** Applies the optimizer rules that may run after our scan has replaced Delta's relation. */
  @SuppressWarnings("unchecked")
  public static void applyLateRules(SparkSession spark, LogicalPlan plan) {
    findBuilders(
            spark, BUILDER_LISTS.stream().filter(field -> field.getName().equals("preCBORules")))
        .forEach(builder ->
            ((Function1<SparkSession, Rule<LogicalPlan>>) builder).apply(spark).apply(plan));
    list(spark.experimental().extraOptimizations()).forEach(rule -> rule.apply(plan));
  }

  private static Stream<Object> findBuilders(SparkSession spark, Stream<Field> lists) {
    return lists
        .flatMap(field -> readList(field, spark.extensions()).stream())
        .filter(builder ->
            builder instanceof Function1
                && KNOWN_BUILDERS.stream().noneMatch(builder.getClass().getName()::startsWith));
  }

  private static List<Object> readList(Field field, SparkSessionExtensions extensions) {
    try {
      return list((Buffer<?>) field.get(extensions));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot read SparkSessionExtensions." + field.getName(), e);
    }
  }
}
