package io.dovetail.table;

import static java.util.Objects.requireNonNull;

import io.dovetail.compat.Scala;
import java.lang.reflect.Field;
import java.net.URL;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.ErrorClassesJsonReader;
import org.apache.spark.SparkThrowableHelper;

/**
 * Registers the conditions of {@code error-conditions.json} with Spark. Spark's exception classes
 * and classic PySpark format a message from its condition, and fail on an unregistered one.
 */
final class ErrorConditions {
  static final String PREFIX = "DOVETAIL_";

  private static final String RESOURCE = "error-conditions.json";

  private ErrorConditions() {}

  /** Idempotent. Spark has no interface for this, so it replaces a private field of its reader. */
  static void register() {
    URL resource = requireNonNull(ErrorConditions.class.getResource(RESOURCE), RESOURCE);
    ErrorClassesJsonReader dovetailReader = new ErrorClassesJsonReader(Scala.seq(resource));
    ErrorClassesJsonReader sparkReader = SparkThrowableHelper.errorReader();
    // The monitor is shared by copies of this class in other class loaders.
    synchronized (sparkReader) {
      Map<String, Object> conditions = new HashMap<>(Scala.map(sparkReader.errorInfoMap()));
      conditions.putAll(Scala.map(dovetailReader.errorInfoMap()));
      try {
        Field field = ErrorClassesJsonReader.class.getDeclaredField("errorInfoMap");
        field.setAccessible(true);
        field.set(sparkReader, Scala.map(conditions));
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("Cannot set ErrorClassesJsonReader.errorInfoMap", e);
      }
    }
  }

  /** The whole text is one parameter, because Spark substitutes nothing inside a parameter. */
  static scala.collection.immutable.Map<String, String> toParameters(String message) {
    return Scala.map(Map.of("message", message));
  }
}
