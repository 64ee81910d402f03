package io.dovetail.benchmarks;

import java.util.Arrays;
import java.util.Locale;

/** A table format under test. */
enum Engine {
  DOVETAIL,
  DELTA,
  ICEBERG,
  PAIMON;

  static Engine named(String label) {
    return Arrays.stream(values())
        .filter(engine -> engine.label().equals(label))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("Unknown engine " + label + "."));
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  String title() {
    return name().charAt(0) + label().substring(1);
  }

  Dialect dialect() {
    return switch (this) {
      case DOVETAIL -> new DovetailDialect();
      case DELTA -> new DeltaDialect();
      case ICEBERG -> new IcebergDialect();
      case PAIMON -> new PaimonDialect();
    };
  }
}
