package io.dovetail.runtime;

import java.io.Serializable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A value in a task's closure that is made when first needed. Each task has its own copy of the
 * closure, so the partitions that one task runs in turn share the value.
 */
public final class PerTask<T> implements Serializable {
  private static final long serialVersionUID = 1;

  /** Makes the value. */
  public interface Maker<T> extends Supplier<T>, Serializable {}

  private final Maker<T> maker;
  private transient @Nullable T value;

  public PerTask(Maker<T> maker) {
    this.maker = maker;
  }

  public T get() {
    if (value == null) {
      value = maker.get();
    }
    return value;
  }
}
