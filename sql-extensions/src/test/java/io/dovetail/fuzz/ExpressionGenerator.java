package io.dovetail.fuzz;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Generates expressions over relations that have {@link FuzzTables#COLUMNS}. In a template, {@code
 * $a.} and {@code $b.} qualify a column, whose letter case is varied, and {@code #n} is a random
 * integer below n. Every expression that can throw has a guard.
 */
final class ExpressionGenerator {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$([ab])\\.([\\w.]+)|#(\\d+)");

  private final Choices choices;

  ExpressionGenerator(Choices choices) {
    this.choices = choices;
  }

  /** Fills in a template. An empty alias leaves its columns unqualified. */
  String expandTemplate(String template, String first, String second) {
    return PLACEHOLDER
        .matcher(template)
        .replaceAll(match -> {
          if (match.group(3) != null) {
            return String.valueOf(choices.nextInt(Integer.parseInt(match.group(3))));
          }
          String alias = match.group(1).equals("a") ? first : second;
          return Matcher.quoteReplacement(
              (alias.isEmpty() ? "" : alias + ".") + choices.varyCase(match.group(2)));
        });
  }

  String expandTemplate(String template, String alias) {
    return expandTemplate(template, alias, alias);
  }

  /** An INT value. */
  String generateNumber(String alias) {
    return expandTemplate(
        choices.pickOne(
            "$a.qty",
            "$a.j",
            "$a.Info.Zip",
            "$a.Info.Floor",
            "$a.Info.Geo.Lat",
            "get($a.Parts, 0).Size",
            "array_max($a.Parts.Num)",
            "IF($a.qty <> 0, int(100 DIV $a.qty), #5)",
            "CASE WHEN size($a.Parts) > 1 THEN $a.Parts[1].Size END"),
        alias);
  }

  /** A value of any type, for a select list. */
  String generateValue(String alias) {
    if (choices.nextChance(50)) {
      return generateNumber(alias);
    }
    return expandTemplate(
        choices.pickOne(
            "$a.id",
            "$a.id",
            "$a.k",
            "$a.Label",
            "$a.Info",
            "$a.Info.Geo",
            "$a.Info.Geo.City",
            "$a.Info IS NULL",
            "$a.Parts",
            "$a.Parts.Size",
            "transform(array($a.Info.Floor), x -> x + 1)"),
        alias);
  }

  /** A predicate on one relation, without a subquery. */
  String generatePredicate(String alias) {
    if (choices.nextChance(20)) {
      return "(%s %s %s)"
          .formatted(
              generatePredicate(alias),
              choices.pickOne("AND", "OR", "AND NOT"),
              generatePredicate(alias));
    }
    String template =
        choices.pickOne(
            "$a.k = #60",
            "$a.k IN (#60, #60, #200, NULL)",
            "$a.k IN (#9, #20, #20, #40, #40, #60, #60, #60, #90, #90, #200, #200) AND $a.j = #3",
            "$a.k BETWEEN #30 AND 30 + #100",
            "$a.k IS NULL OR $a.k > #100",
            "$a.Label IN ('n#50', 'n#100')",
            "$a.Label > 'n#9'",
            "$a.qty < #14",
            "$a.id % 3 <> #3",
            "$a.Info.Zip > #60",
            "$a.Info IS NOT NULL",
            "$a.Info.Geo IS NULL",
            "$a.Info.Geo.City <> 'c#6'",
            "array_contains($a.Parts.Num, #4)",
            "exists($a.Parts, x -> x.size > #5)",
            "$a.qty <> 0 AND 100 / $a.qty > #20",
            "$a.Info.Floor > 0 AND $a.id % $a.Info.Floor = 0",
            "size($a.Parts) > 1 AND $a.Parts[1].Size < #5");
    return "(" + expandTemplate(template, alias) + ")";
  }

  /** A predicate that the optimizer cannot evaluate, and that few rows or none satisfy. */
  String generateSelectivePredicate(String alias) {
    return expandTemplate(
        choices.pickOne("$a.id % 7 = 9", "$a.id % 7 = 9", "$a.id % 50 = #50", "$a.id + 1 = #9"),
        alias);
  }

  /**
   * A subquery's join condition. It reads no nested field of {@code inner}: Spark's nested column
   * aliasing can replace one with an alias that it never defines, on Parquet tables too.
   */
  String generateCorrelation(String outer, String inner) {
    String condition = generateJoinCondition(outer, inner);
    return condition.toLowerCase(Locale.ROOT).contains(inner + ".info")
        ? generateCorrelation(outer, inner)
        : condition;
  }

  /** A condition with at least one equality between the two relations. */
  String generateJoinCondition(String left, String right) {
    String keys =
        choices.nextChance(65)
            ? "$a.k = $b.k"
            : choices.pickOne(
                "$a.k = $b.k AND $a.j = $b.j",
                "$b.j = $a.j AND $b.k = $a.k",
                "$a.k = $b.k AND $a.k = $b.id",
                "$a.k = $b.id",
                "$a.k = $b.k + 1",
                "$a.k = $b.Info.Zip",
                "$a.k <=> $b.k",
                "$a.Label = $b.Label");
    String residual =
        choices.nextChance(55)
            ? ""
            : choices.pickOne(
                " AND $a.qty <= $b.qty",
                " AND $a.Info.Floor = $b.Info.Floor",
                " AND ($a.j = #3 OR $b.Info.Zip > #60)",
                // The guard is a filter on one side. It may be NULL, and may guard a repeated term.
                " AND $a.qty <> 0 AND $b.id / $a.qty > #9",
                " AND $a.qty <> 0 AND $b.id / $a.qty > #5 AND $b.id / $a.qty < 40",
                " AND coalesce($a.qty, $a.Info.Zip) > 0 AND $b.id / coalesce($a.qty, $a.Info.Zip, 0) > #9",
                // The guard is a further join key, on either side of the division.
                " AND $a.qty = $b.qty AND 9 / (coalesce($a.qty, $b.qty + 1) - $b.qty - 1) < 0",
                " AND 9 / ($a.j - $b.j + 1) > 0 AND $a.j = $b.j");
    return choices.nextChance(75)
        ? expandTemplate(keys + residual, left, right)
        : expandTemplate(keys + residual, right, left);
  }
}
