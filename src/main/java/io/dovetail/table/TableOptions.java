package io.dovetail.table;

import com.google.common.primitives.Ints;
import io.dovetail.compat.Scala;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.types.StructType;

/** Checks the options of a column table and turns them into {@code dovetail.*} properties. */
public final class TableOptions {
  public static final String PREFIX = "dovetail.";
  public static final String KEY_COLUMNS = "key_columns";
  public static final String PARTITION_BY = "partition_by";
  public static final String BUCKETS = "buckets";
  public static final String COLOCATE_WITH = "colocate_with";
  public static final String SEQUENCE_COLUMN = "sequence_column";
  public static final String COMPRESSION = "compression";
  public static final String FORMAT_VERSION = "format_version";

  public static final int CURRENT_FORMAT = 1;
  public static final int MAX_BUCKETS = 32_768;
  static final int MIN_DEFAULT_BUCKETS = 8;
  private static final int MAX_DEFAULT_BUCKETS = 128;

  private record Form(String pattern, String description) {}

  private static final Form ANY = new Form("(?s).*", "any text");
  private static final Form COUNT = new Form("0*[1-9]\\d{0,8}", "a positive whole number");
  private static final Form PERSISTENCE =
      new Form("(a?sync(hronous)?|none|true|false)?", "sync, async or none");

  private static final Map<String, Form> FORMS =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry(KEY_COLUMNS, ANY),
              Map.entry(PARTITION_BY, ANY),
              Map.entry(SEQUENCE_COLUMN, ANY),
              Map.entry(COLOCATE_WITH, new Form("(?s).+", "a table name")),
              Map.entry(BUCKETS, COUNT),
              Map.entry(FORMAT_VERSION, COUNT),
              Map.entry(
                  COMPRESSION,
                  new Form(
                      "none|uncompressed|snappy|gzip|lz4|lz4_raw|zstd",
                      "none, snappy, gzip, lz4 or zstd")),
              Map.entry("redundancy", new Form("\\d{1,9}", "a whole number")),
              Map.entry("overflow", new Form("true|false", "true or false")),
              Map.entry(
                  "eviction_by",
                  new Form(
                      "none|lruheappercent|(lrumemsize|lrucount)\\s+\\d+",
                      "NONE, LRUHEAPPERCENT, LRUMEMSIZE n or LRUCOUNT n")),
              Map.entry("persistence", PERSISTENCE),
              Map.entry("persistent", PERSISTENCE),
              Map.entry("diskstore", ANY),
              Map.entry("column_batch_size", new Form("\\d+\\s*[kmg]?b?", "a size such as 24m")),
              Map.entry("column_max_delta_rows", COUNT)));

  private final Map<String, String> options = new TreeMap<>();

  /** The options among a table's properties, unchecked: a newer release may have added some. */
  public static TableOptions storedIn(Metadata metadata) {
    TableOptions stored = new TableOptions();
    Scala.map(metadata.configuration())
        .forEach((name, value) -> {
          if (isOption(name)) {
            stored.options.put(optionOf(name), value);
          }
        });
    return stored;
  }

  /** Checks the options among a statement's properties, and puts the others into a map. */
  public static TableOptions splitFrom(Map<String, String> properties, Map<String, String> others) {
    TableOptions given = new TableOptions();
    properties.forEach((name, value) -> {
      if (isOption(name)) {
        given.add(name, value);
      } else {
        others.put(name, value);
      }
    });
    return given;
  }

  public static boolean isOption(String property) {
    return property.regionMatches(/* ignoreCase= */ true, 0, PREFIX, 0, PREFIX.length());
  }

  /** Whether a name, with or without the prefix, is that of an option. */
  public static boolean isKnown(String name) {
    return FORMS.containsKey(optionOf(name));
  }

  /** Checks and adds one option, named with or without the prefix. */
  public void add(String name, String text) {
    String option = optionOf(name);
    String value = text.strip();
    if (option.equals("expire")) {
      throw TableErrors.expireRefused();
    }
    Form form = FORMS.get(option);
    if (form == null) {
      throw TableErrors.unknownOption(name, FORMS.keySet());
    }
    if (!Pattern.compile(form.pattern(), Pattern.CASE_INSENSITIVE).matcher(value).matches()) {
      throw TableErrors.badOption(option, text, form.description());
    }
    if (options.put(option, value) != null) {
      throw TableErrors.repeatedOption(option);
    }
  }

  /** These options over those that a table already has. */
  public TableOptions over(TableOptions existing) {
    TableOptions merged = new TableOptions();
    merged.options.putAll(existing.options);
    merged.options.putAll(options);
    return merged;
  }

  public Optional<String> get(String option) {
    return Optional.ofNullable(options.get(option));
  }

  public boolean isEmpty() {
    return options.isEmpty();
  }

  /**
   * Checks the options against the columns and fills in the defaults.
   *
   * @param partner the table that {@code colocate_with} names
   */
  public Map<String, String> toProperties(
      String table, StructType schema, Optional<ColumnTable> partner, int cores) {
    TableOptions full = over(new TableOptions());
    int usual = Math.max(MIN_DEFAULT_BUCKETS, Math.min(MAX_DEFAULT_BUCKETS, 2 * cores));
    int buckets = partner.filter(ColumnTable::isBucketed).map(ColumnTable::buckets).orElse(usual);
    full.options.putIfAbsent(BUCKETS, Integer.toString(buckets));
    full.options.putIfAbsent(FORMAT_VERSION, Integer.toString(CURRENT_FORMAT));
    ColumnTable definition = ColumnTable.define(table, schema, full);
    full.checkWritable(table);
    partner.ifPresent(other -> checkColocated(definition, other));
    Map<String, String> properties = new TreeMap<>();
    full.options.forEach((option, value) -> properties.put(PREFIX + option, value));
    return properties;
  }

  /** Refuses a table of a newer format, whose rules this release could break. */
  public void checkWritable(String table) {
    if (hasNewerFormat()) {
      throw TableErrors.newerFormat(table, get(FORMAT_VERSION).orElseThrow());
    }
  }

  public boolean hasNewerFormat() {
    Integer version = Ints.tryParse(get(FORMAT_VERSION).orElse("1"));
    return version == null || version > CURRENT_FORMAT;
  }

  int buckets() {
    String text = get(BUCKETS).orElse(Integer.toString(MIN_DEFAULT_BUCKETS));
    if (!text.matches(COUNT.pattern()) || Integer.parseInt(text) > MAX_BUCKETS) {
      throw TableErrors.badOption(BUCKETS, text, "a whole number from 1 to " + MAX_BUCKETS);
    }
    return Integer.parseInt(text);
  }

  private static void checkColocated(ColumnTable table, ColumnTable other) {
    if (!table.isBucketed() || !other.isBucketed()) {
      throw TableErrors.notColocated(other.name(), "both tables need partition_by or a key");
    }
    if (table.buckets() != other.buckets()) {
      throw TableErrors.notColocated(
          other.name(),
          "it has %d buckets, not %d. Leave the option buckets out"
              .formatted(other.buckets(), table.buckets()));
    }
    if (!bucketTypes(table).equals(bucketTypes(other))) {
      throw TableErrors.notColocated(
          other.name(),
          "its partition_by types are %s, not %s. Use the same types in the same order"
              .formatted(bucketTypes(other), bucketTypes(table)));
    }
  }

  private static List<String> bucketTypes(ColumnTable table) {
    return Arrays.stream(table.select(table.bucketColumns()).fields())
        .map(field -> CharVarcharUtils.replaceCharVarcharWithString(field.dataType()).sql())
        .toList();
  }

  private static String optionOf(String name) {
    return (isOption(name) ? name.substring(PREFIX.length()) : name).toLowerCase(Locale.ROOT);
  }

  /** Whether a writer's options define a table. A codec alone is an option of the write. */
  public static boolean definesTable(Collection<String> writerOptions) {
    return writerOptions.stream()
        .anyMatch(name -> isKnown(name) && !name.equalsIgnoreCase(COMPRESSION));
  }
}
