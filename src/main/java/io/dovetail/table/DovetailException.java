package io.dovetail.table;

import com.google.common.base.Throwables;
import java.util.function.Supplier;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkRuntimeException;
import org.jspecify.annotations.Nullable;

/** A statement that failed while it ran. Spark passes it to the user unwrapped. */
public final class DovetailException extends SparkRuntimeException {
  static {
    // Also runs on a driver that deserializes a task's failure.
    ErrorConditions.register();
  }

  DovetailException(String condition, String message, @Nullable Throwable cause) {
    super(
        ErrorConditions.PREFIX + condition,
        ErrorConditions.toParameters(message),
        cause,
        new QueryContext[0],
        /* summary= */ "");
  }

  /** Runs work in which Spark's file writer may wrap one of these in an error of its own. */
  public static <T> T unwrapping(Supplier<T> work) {
    try {
      return work.get();
    } catch (Exception failure) {
      for (Throwable cause : Throwables.getCausalChain(failure)) {
        if (cause instanceof DovetailException ours) {
          throw ours;
        }
      }
      throw failure;
    }
  }
}
