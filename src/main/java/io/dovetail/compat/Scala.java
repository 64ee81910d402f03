package io.dovetail.compat;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import scala.Option;
import scala.PartialFunction;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;
import scala.collection.immutable.Vector;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;
import scala.reflect.ClassTag;
import scala.runtime.AbstractPartialFunction;

/** Conversions between JDK types and the Scala types in Spark's signatures. */
public final class Scala {
  private Scala() {}

  public static <T> Seq<T> seq(Collection<? extends T> items) {
    return Vector.from(CollectionConverters.asScala(Collections.<T>unmodifiableCollection(items)));
  }

  @SafeVarargs
  @SuppressWarnings("varargs")
  public static <T> Seq<T> seq(T... items) {
    return seq(Arrays.asList(items));
  }

  /** A mutable copy. */
  public static <T> List<T> list(scala.collection.Iterable<? extends T> items) {
    return new ArrayList<>(CollectionConverters.asJavaCollection(items));
  }

  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    return Map$.MODULE$.from(CollectionConverters.asScala(entries));
  }

  /** A copy that keeps the order of the entries. */
  public static <K, V> scala.collection.immutable.Map<K, V> orderedMap(Map<K, V> entries) {
    return scala.collection.immutable.ListMap.from(CollectionConverters.asScala(entries));
  }

  /** A read-only view. */
  public static <K, V> Map<K, V> map(scala.collection.Map<K, V> entries) {
    return CollectionConverters.asJava(entries);
  }

  public static <T> scala.collection.Iterator<T> iterator(Iterator<T> items) {
    return CollectionConverters.asScala(items);
  }

  public static <T> Iterator<T> iterator(scala.collection.Iterator<T> items) {
    return CollectionConverters.asJava(items);
  }

  public static <T> Option<T> option(Optional<T> value) {
    return OptionConverters.toScala(value);
  }

  public static <T> Optional<T> optional(Option<T> value) {
    return OptionConverters.toJava(value);
  }

  public static <T> Option<T> some(T value) {
    return Option.apply(value);
  }

  public static <T> Option<T> none() {
    return Option.empty();
  }

  public static <T> ClassTag<T> classTag(Class<T> type) {
    return ClassTag.apply(type);
  }

  /** A rewrite for Catalyst's transform methods. It returns its argument to leave a node alone. */
  public static <T> PartialFunction<T, T> rewrite(UnaryOperator<T> function) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(T node) {
        return true;
      }

      @Override
      public T apply(T node) {
        return function.apply(node);
      }

      @Override
      @SuppressWarnings("unchecked")
      public <A extends T, B> B applyOrElse(A node, scala.Function1<A, B> otherwise) {
        return (B) function.apply(node);
      }
    };
  }

  /** Throws a checked exception, such as Spark's AnalysisException, undeclared as Scala does. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException raise(Throwable failure) throws E {
    throw (E) failure;
  }

  /** Implements an interface whose methods may throw checked exceptions undeclared. */
  public static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** An instance of a case class all of whose arguments have defaults. */
  public static <T> T withDefaults(Class<T> type) {
    try {
      Constructor<?> constructor = type.getConstructors()[0];
      Object[] defaults = new Object[constructor.getParameterCount()];
      for (int i = 0; i < defaults.length; i++) {
        defaults[i] = type.getMethod("apply$default$" + (i + 1)).invoke(null);
      }
      return type.cast(constructor.newInstance(defaults));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(type.getName(), e);
    }
  }

  /**
   * Reads "true" or "false" in any letter case, as Spark does for its settings, and refuses all
   * else.
   */
  public static boolean parseBoolean(String text) {
    return scala.collection.StringOps.toBoolean$extension(text);
  }
}
