package io.dovetail.table;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.StructType;

/** The text form of a list of columns: names between commas, in backticks where they need them. */
public final class ColumnList {
  private static final Pattern ITEM =
      Pattern.compile("\\s*+(?:`((?:[^`]++|``)*+)`\\s*+|([^,]*+))(?:,|\\z)");

  private ColumnList() {}

  public static String format(List<String> names) {
    return names.stream().map(QuotingUtils::quoteIfNeeded).collect(Collectors.joining(","));
  }

  /** The positions in the schema of the columns that an option lists. */
  static List<Integer> resolve(String option, String text, StructType schema) {
    List<Integer> ordinals = new ArrayList<>();
    Matcher item = ITEM.matcher(text);
    while (item.find()) {
      String name =
          item.group(1) != null ? item.group(1).replace("``", "`") : item.group(2).strip();
      if (name.isEmpty()) {
        continue;
      }
      int ordinal =
          IntStream.range(0, schema.size())
              .filter(i -> schema.apply(i).name().equalsIgnoreCase(name))
              .findFirst()
              .orElseThrow(() -> TableErrors.unknownColumn(option, name, schema));
      if (KeyType.of(schema.apply(ordinal).dataType()).isEmpty()) {
        throw TableErrors.unfitKeyType(option, schema.apply(ordinal));
      }
      if (ordinals.contains(ordinal)) {
        throw TableErrors.badOption(option, text, "each column once");
      }
      ordinals.add(ordinal);
    }
    return List.copyOf(ordinals);
  }
}
