package io.dovetail.plan;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.JoinType;

/** The join functions. */
public enum JoinKind {
  EJ(3, 6),
  SEJ(3, 6),
  LJ(3, 6),
  FJ(3, 4),
  CJ(2, 2);

  private static final List<String> OPTIONAL = List.of("rightKeys", "leftFilter", "rightFilter");

  private final int minArguments;
  private final int maxArguments;

  JoinKind(int minArguments, int maxArguments) {
    this.minArguments = minArguments;
    this.maxArguments = maxArguments;
  }

  /** The function of this name, in any letter case. */
  public static Optional<JoinKind> named(String name) {
    return Arrays.stream(values()).filter(kind -> kind.name().equalsIgnoreCase(name)).findAny();
  }

  public int minArguments() {
    return minArguments;
  }

  public int maxArguments() {
    return maxArguments;
  }

  public JoinType joinType() {
    return JoinType.apply(
        switch (this) {
          case EJ, SEJ -> "inner";
          case LJ -> "left";
          case FJ -> "full";
          case CJ -> "cross";
        });
  }

  /** Whether {@code *} includes the right operand's keys. */
  public boolean showsRightKeys() {
    return this == FJ || this == CJ;
  }

  /** How to call the function, for error messages. */
  public String usage() {
    StringBuilder usage = new StringBuilder(this + "(left, right");
    if (this != CJ) {
      usage.append(", keys");
    }
    int optional = maxArguments - minArguments;
    OPTIONAL.subList(0, optional).forEach(name -> usage.append(" [, ").append(name));
    return usage + "]".repeat(optional) + ")";
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
