package io.dovetail.table;

import io.dovetail.compat.Scala;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.trees.Origin;

/** A statement that is refused before it runs. It carries the position in the user's text. */
public final class DovetailAnalysisException extends AnalysisException {
  static {
    ErrorConditions.register();
  }

  private DovetailAnalysisException(String condition, String message, Origin origin) {
    super(ErrorConditions.PREFIX + condition, ErrorConditions.toParameters(message), origin);
  }

  /** Throws the error. The result type lets a caller write {@code throw}. */
  public static RuntimeException raise(String condition, String message, Origin origin) {
    throw Scala.raise(new DovetailAnalysisException(condition, message, origin));
  }
}
