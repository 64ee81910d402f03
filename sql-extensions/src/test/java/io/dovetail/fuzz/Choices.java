package io.dovetail.fuzz;

import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** A seeded source of random choices, and of unique aliases. */
final class Choices {
  private final SplittableRandom random;
  private int aliasCount;

  Choices(long seed) {
    random = new SplittableRandom(seed);
  }

  int nextInt(int bound) {
    return random.nextInt(bound);
  }

  long nextSeed() {
    return random.nextLong();
  }

  /** True with a probability of {@code percent} in 100. */
  boolean nextChance(int percent) {
    return random.nextInt(100) < percent;
  }

  String pickOne(String... options) {
    return pickOne(List.of(options));
  }

  <T> T pickOne(List<T> options) {
    return options.get(random.nextInt(options.size()));
  }

  String nextAlias() {
    return "r" + aliasCount++;
  }

  /** The name as it is declared, in lower case or in upper case. */
  String varyCase(String name) {
    return pickOne(name, name, name.toLowerCase(Locale.ROOT), name.toUpperCase(Locale.ROOT));
  }
}
