package io.dovetail;

import static io.dovetail.compat.Scala.list;

import io.delta.sql.DeltaSparkSessionExtension;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.Tuple3;
import scala.collection.mutable.ArrayBuffer;
import scala.collection.mutable.Buffer;

/**
 * Installs Delta's rules exactly once and at one place among ours, whether Delta's extension is
 * listed before Dovetail's, after it or not at all. Delta's parser is left out: ours wraps it.
 *
 * <p>Spark offers no way to see or remove what an extension has added, so this reaches into the
 * lists of {@link SparkSessionExtensions}.
 */
final class DeltaRules {
  private static final String PARSERS = "parserBuilders";

  private DeltaRules() {}

  static void install(SparkSessionExtensions extensions) {
    SparkSessionExtensions delta = new SparkSessionExtensions();
    new DeltaSparkSessionExtension().apply(delta);
    try {
      for (Field field : SparkSessionExtensions.class.getDeclaredFields()) {
        if (field.getType() == Buffer.class) {
          field.setAccessible(true);
          merge(field, entries(field, delta), extensions);
        }
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot install Delta's rules in this build of Spark", e);
    }
  }

  private static void merge(Field field, List<Object> fromDelta, SparkSessionExtensions extensions)
      throws IllegalAccessException {
    if (fromDelta.isEmpty()) {
      return;
    }
    Set<Object> known = fromDelta.stream().map(DeltaRules::identity).collect(Collectors.toSet());
    Predicate<Object> isDeltas = entry -> known.contains(identity(entry));
    Buffer<Object> merged = new ArrayBuffer<>();
    entries(field, extensions).stream().filter(isDeltas.negate()).forEach(merged::append);
    if (!field.getName().equals(PARSERS)) {
      fromDelta.forEach(merged::append);
    }
    field.set(extensions, refusing(merged, isDeltas));
  }

  /** A view of a list that ignores attempts to add certain entries. */
  private static Object refusing(Buffer<Object> list, Predicate<Object> refused) {
    return Proxy.newProxyInstance(
        Buffer.class.getClassLoader(),
        new Class<?>[] {Buffer.class},
        (view, method, arguments) -> {
          if (method.getName().equals("$plus$eq") && refused.test(arguments[0])) {
            return view;
          }
          try {
            return method.invoke(list, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  private static List<Object> entries(Field field, SparkSessionExtensions extensions)
      throws IllegalAccessException {
    return list((Buffer<?>) field.get(extensions));
  }

  /** A function is known by its name, and a rule by the class of the lambda that builds it. */
  private static Object identity(Object entry) {
    return entry instanceof Tuple3<?, ?, ?> function ? function._1() : entry.getClass();
  }
}
