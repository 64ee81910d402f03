package io.dovetail.fuzz;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/** Generates relations. Each has {@link FuzzTables#COLUMNS}, so that any can nest in any other. */
final class RelationGenerator {
  /**
   * A FROM clause with two relations.
   *
   * @param aliases the relations whose columns are visible, the left one first
   */
  record JoinClause(String hint, String from, List<String> aliases) {}

  private final Choices choices;
  private final Dialect dialect;
  private final ExpressionGenerator expressions;

  RelationGenerator(Choices choices, Dialect dialect) {
    this.choices = choices;
    this.dialect = dialect;
    this.expressions = new ExpressionGenerator(choices);
  }

  /** The name of a column table, most often of a colocated one. */
  String pickTable() {
    return choices.pickOne(FuzzTables.NAMES.subList(0, choices.pickOne(List.of(2, 4, 6, 6))));
  }

  /** A table name or a query in parentheses, with at most {@code depth} levels of operators. */
  String generateRelation(int depth) {
    if (depth <= 0 || choices.nextChance(35)) {
      Dialect format = choices.nextChance(15) ? Dialect.REFERENCE : dialect;
      return format.getTableName(pickTable());
    }
    if (choices.nextChance(5)) {
      return generateColocatedUnion();
    }
    String alias = choices.nextAlias();
    String query =
        switch (choices.nextInt(12)) {
          case 0, 1 -> selectWhere(alias, depth, generateFilter(alias, depth - 1));
          case 2, 3 -> selectWhere(alias, depth, expressions.generateSelectivePredicate(alias));
          case 4 -> generateProjection(alias, depth);
          case 5 -> generateWindow(alias, depth);
          case 6 -> generateAggregate(depth - 1);
          case 7, 8 -> generateSetOperation(depth);
          case 9 ->
              "%s ORDER BY 1, 2, 3, 4, 5, 6, 7 LIMIT %d"
                  .formatted(selectWhere(alias, depth, "true"), choices.pickOne(List.of(1, 40)));
          default -> selectColumns(generateJoin(depth - 1));
        };
    return "(" + query + ")";
  }

  /** A predicate that may have a subquery of at most {@code depth} levels. */
  String generateFilter(String alias, int depth) {
    return choices.nextChance(55)
        ? expressions.generatePredicate(alias)
        : generateSubqueryPredicate(alias, depth);
  }

  /** A few rows whose {@code k} is unique and nearly consecutive, as an array join requires. */
  String generateDimension() {
    Dialect format = choices.nextChance(60) ? Dialect.REFERENCE : dialect;
    return "(SELECT * FROM %s WHERE k BETWEEN %d AND 65)"
        .formatted(format.getTableName(choices.pickOne("dense", "sparse")), choices.nextInt(30));
  }

  /** A query with one row for each value of {@code k}. */
  String generateAggregate(int depth) {
    String alias = choices.nextAlias();
    String columns =
        "max($a.id) AS id, $a.k, min($a.j) AS j, int(sum($a.qty) % 14) AS qty,"
            + " max($a.Label) AS Label, max($a.Info) AS Info, min($a.Parts) AS Parts";
    return "SELECT %s FROM %s %s GROUP BY 2"
        .formatted(expressions.expandTemplate(columns, alias), generateRelation(depth), alias);
  }

  JoinClause generateJoin(int depth) {
    if (choices.nextChance(30)) {
      return generateJoinFunction(choices.pickOne("ej", "sej", "lj", "fj"), depth);
    }
    return generateJoin(
        choices.pickOne("INNER", "INNER", "INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"), depth);
  }

  JoinClause generateJoin(String type, int depth) {
    String left = choices.nextAlias();
    String right = choices.nextAlias();
    String hint = choices.pickOne("BROADCAST", "BROADCAST", "MERGE", "SHUFFLE_HASH");
    return new JoinClause(
        choices.nextChance(15) ? "/*+ %s(%s) */ ".formatted(hint, right) : "",
        "%s %s %s JOIN %s %s ON %s"
            .formatted(
                generateRelation(depth),
                left,
                type,
                generateRelation(depth),
                right,
                expressions.generateJoinCondition(left, right)),
        type.equals("SEMI") || type.equals("ANTI") ? List.of(left) : List.of(left, right));
  }

  /** A call whose first left key is {@code k}. The reference text is the unsorted plain join. */
  JoinClause generateJoinFunction(String function, int depth) {
    String left = choices.nextAlias();
    String right = choices.nextAlias();
    String leftOperand = generateRelation(depth) + " " + left;
    String rightOperand = generateRelation(depth) + " " + right;
    String rightKey = choices.pickOne("k", "k", "k", "id");
    boolean hasSecondKey = choices.nextChance(20);
    String secondKey = hasSecondKey ? "`j" : "";
    String arguments =
        "`%s%s, `%s%s"
            .formatted(choices.varyCase("k"), secondKey, choices.varyCase(rightKey), secondKey);
    String condition = "%s.k = %s.%s".formatted(left, right, rightKey);
    if (hasSecondKey) {
      condition += " AND %s.j = %s.j".formatted(left, right);
    }
    if (!function.equals("fj") && choices.nextChance(25)) {
      for (String alias : List.of(left, right)) {
        String filter = expressions.generatePredicate(dialect == Dialect.DOVETAIL ? "" : alias);
        arguments += ", " + filter;
        condition += " AND " + filter;
      }
    }
    String type = function.equals("lj") ? "LEFT" : function.equals("fj") ? "FULL" : "INNER";
    return new JoinClause(
        "",
        dialect == Dialect.DOVETAIL
            ? "%s(%s, %s, %s)".formatted(function, leftOperand, rightOperand, arguments)
            : "%s %s JOIN %s ON %s".formatted(leftOperand, type, rightOperand, condition),
        List.of(left, right));
  }

  private String generateSubqueryPredicate(String outer, int depth) {
    String inner = choices.nextAlias();
    String from = generateRelation(depth) + " " + inner;
    String where =
        switch (choices.nextInt(3)) {
          case 0 -> expressions.generateSelectivePredicate(inner);
          case 1 -> expressions.generatePredicate(inner);
          default -> "true";
        };
    String template =
        choices.pickOne(
            "EXISTS (SELECT 1 FROM %s WHERE %s AND %s)",
            "NOT EXISTS (SELECT 1 FROM %s WHERE %s AND %s)",
            "($a.j = #3 OR EXISTS (SELECT 1 FROM %s WHERE %s AND $a.k = $b.k))",
            "$a.k IN (SELECT $b.k FROM %s WHERE %s)",
            "($a.k, $a.j) IN (SELECT $b.k, $b.j FROM %s WHERE %s)",
            "$a.k NOT IN (SELECT $b.k FROM %s WHERE %s)",
            "$a.k <= (SELECT max($b.Info.Zip) FROM %s WHERE %s)",
            "$a.j < (SELECT count(*) FROM %s WHERE %s AND $a.k = $b.k)");
    return expressions
        .expandTemplate(template, outer, inner)
        .formatted(from, where, expressions.generateCorrelation(outer, inner));
  }

  private String generateProjection(String alias, int depth) {
    String columns =
        expressions.expandTemplate(
            "$a.id, "
                + choices.pickOne("$a.k", "$a.k AS k", "$a.id AS k", "$a.k + 1 AS k")
                + ", $a.j, %s AS qty, $a.Label, $a.Info, $a.Parts",
            alias);
    return "SELECT %s FROM %s %s %s"
        .formatted(
            columns.formatted(expressions.generateNumber(alias)),
            generateRelation(depth - 1),
            alias,
            choices.pickOne(
                "", "", "LATERAL VIEW OUTER explode(Parts) AS part", "DISTRIBUTE BY k"));
  }

  /** Rows that tie in the window's order get equal values, so the result is deterministic. */
  private String generateWindow(String alias, int depth) {
    String window =
        choices.pickOne(
            "rank() OVER (PARTITION BY $a.k ORDER BY $a.j)",
            "dense_rank() OVER (PARTITION BY $a.j ORDER BY $a.k DESC)",
            "max($a.Info.Floor) OVER (PARTITION BY $a.k)",
            "int(count(*) OVER (ORDER BY $a.k))");
    String columns = "$a.id, $a.k, $a.j, " + window + " AS qty, $a.Label, $a.Info, $a.Parts";
    return "SELECT %s FROM %s %s"
        .formatted(expressions.expandTemplate(columns, alias), generateRelation(depth - 1), alias);
  }

  private String generateSetOperation(int depth) {
    String alias = choices.nextAlias();
    return "%s %s %s"
        .formatted(
            selectWhere(alias, depth, generateFilter(alias, 0)),
            choices.pickOne("UNION ALL", "UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT"),
            selectWhere(alias, depth, generateFilter(alias, 0)));
  }

  /**
   * A union of colocated tables, each in an anti join that adaptive execution may remove. Both
   * branches then have the same partitioning.
   */
  String generateColocatedUnion() {
    String outer = choices.nextAlias();
    String inner = choices.nextAlias();
    String where =
        "%1$s WHERE NOT EXISTS (SELECT 1 FROM %2$s %3$s WHERE %4$s AND %3$s.k = %1$s.k)"
            .formatted(
                outer, generateRelation(0), inner, expressions.generateSelectivePredicate(inner));
    String select = "SELECT " + String.join(", ", FuzzTables.COLUMNS) + " FROM ";
    return Stream.generate(() -> choices.pickOne(FuzzTables.NAMES.subList(0, 4)))
        .limit(2)
        .map(table -> select + dialect.getTableName(table) + " " + where)
        .collect(joining(" UNION ALL ", "(", ")"));
  }

  private String selectWhere(String alias, int depth, String filter) {
    String from = "%s %s WHERE %s".formatted(generateRelation(depth - 1), alias, filter);
    return selectColumns(new JoinClause("", from, List.of(alias)));
  }

  private String selectColumns(JoinClause join) {
    String columns =
        FuzzTables.COLUMNS.stream()
            .map(column -> choices.pickOne(join.aliases()) + "." + choices.varyCase(column))
            .collect(joining(", "));
    return "SELECT %s%s FROM %s".formatted(join.hint(), columns, join.from());
  }
}
