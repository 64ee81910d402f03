package io.dovetail.runtime;

import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;

/** Labels Spark jobs. */
public final class Jobs {
  private static final String DESCRIPTION = "spark.job.description";

  private static final ThreadLocal<@Nullable String> CURRENT = new ThreadLocal<>();

  private Jobs() {}

  /** What the innermost {@link #runWithDescription} on this thread is doing. */
  static Optional<String> getCurrentDescription() {
    return Optional.ofNullable(CURRENT.get());
  }

  /** Gives the jobs of some work a description, after the one that the user has set. */
  public static <T> T runWithDescription(SparkSession spark, String description, Supplier<T> work) {
    SparkContext context = spark.sparkContext();
    String before = context.getLocalProperty(DESCRIPTION);
    context.setJobDescription(before == null ? description : before + ": " + description);
    String outer = CURRENT.get();
    CURRENT.set(description);
    try {
      return work.get();
    } finally {
      CURRENT.set(outer);
      context.setJobDescription(before);
    }
  }
}
