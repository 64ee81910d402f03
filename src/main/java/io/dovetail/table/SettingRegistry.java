package io.dovetail.table;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/**
 * Classifies settings, table properties or options by how Dovetail's scan and writer treat them.
 * Each line of a registry's resource gives a key, or a prefix that ends in {@code *}, one
 * treatment:
 *
 * <ul>
 *   <li>{@code honoured}: Dovetail implements it.
 *   <li>{@code no-effect}: it changes nothing that Dovetail replaces.
 *   <li>{@code delta:SCOPE [unless VALUE...]}: with any other value, Delta runs the operations in
 *       the scope, which is {@code all}, {@code write} or the name of a {@link TableOperation}.
 * </ul>
 *
 * <p>A key that has one of the registry's prefixes and no line is treated as {@code delta:all}.
 */
public enum SettingRegistry {
  SESSION_SETTINGS(
      "session-settings",
      "setting",
      "spark.databricks.delta.",
      "spark.databricks.io.",
      "spark.sql.files.",
      "spark.sql.sources.",
      "spark.sql.parquet.",
      "spark.sql.legacy.parquet.",
      "parquet."),
  /** Delta adds a table's properties to the Hadoop configuration of its writer. */
  TABLE_PROPERTIES("table-properties", "property", "delta.", "parquet.", "fs.", "dfs."),
  OPTIONS("options", "option", "");

  private static final String HONOURED = "honoured";
  private static final String DELTA = "delta:";

  private final String noun;
  private final ImmutableList<String> prefixes;
  private final ImmutableSortedMap<String, String> treatments;

  SettingRegistry(String resource, String noun, String... prefixes) {
    this.noun = noun;
    this.prefixes = ImmutableList.copyOf(prefixes);
    Properties lines = new Properties();
    try (InputStream in = SettingRegistry.class.getResourceAsStream(resource + ".properties")) {
      lines.load(requireNonNull(in));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    treatments =
        ImmutableSortedMap.copyOf(Maps.fromProperties(lines), String.CASE_INSENSITIVE_ORDER);
  }

  /** Whether the key has one of this registry's prefixes. */
  public boolean coversKey(String key) {
    for (String prefix : prefixes) {
      if (hasPrefix(key, prefix)) {
        return true;
      }
    }
    return false;
  }

  public boolean isClassified(String key) {
    return findTreatment(key).isPresent();
  }

  public Set<String> getHonouredKeys() {
    return Maps.filterValues(treatments, HONOURED::equals).keySet();
  }

  /** Names an entry that hands the operation to Delta. Values may be secrets, and are left out. */
  public Optional<String> getUnsupportedReason(
      Map<String, String> entries, TableOperation operation) {
    return entries.entrySet().stream()
        .filter(entry ->
            coversKey(entry.getKey()) && requiresDelta(entry.getKey(), entry.getValue(), operation))
        .map(Map.Entry::getKey)
        .min(Comparator.naturalOrder())
        .map(key -> "the " + noun + " " + key + " is set");
  }

  private boolean requiresDelta(String key, String value, TableOperation operation) {
    String treatment = findTreatment(key).orElse(DELTA + "all");
    if (!treatment.startsWith(DELTA)) {
      return false;
    }
    List<String> words = Splitter.on(' ').splitToList(treatment.substring(DELTA.length()));
    boolean inScope =
        switch (words.get(0)) {
          case "all" -> true;
          case "write" -> operation != TableOperation.READ;
          default -> words.get(0).equalsIgnoreCase(operation.name());
        };
    return inScope
        && words.stream().skip(2).noneMatch(String.valueOf(value).trim()::equalsIgnoreCase);
  }

  private Optional<String> findTreatment(String key) {
    return Optional.ofNullable(treatments.get(key))
        .or(() ->
            treatments.entrySet().stream()
                .filter(line ->
                    line.getKey().endsWith("*") && hasPrefix(key, StringUtils.chop(line.getKey())))
                .map(Map.Entry::getValue)
                .findFirst());
  }

  private static boolean hasPrefix(String key, String prefix) {
    return key.regionMatches(/* ignoreCase= */ true, 0, prefix, 0, prefix.length());
  }
}
