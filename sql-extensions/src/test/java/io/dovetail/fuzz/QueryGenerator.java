package io.dovetail.fuzz;

import io.dovetail.fuzz.RelationGenerator.JoinClause;
import io.dovetail.fuzz.Statement.Kind;
import java.util.ArrayList;
import java.util.List;

/** Generates a SELECT statement. */
final class QueryGenerator {
  private final Choices choices;
  private final Dialect dialect;
  private final ExpressionGenerator expressions;
  private final RelationGenerator relations;

  QueryGenerator(Choices choices, Dialect dialect) {
    this.choices = choices;
    this.dialect = dialect;
    this.expressions = new ExpressionGenerator(choices);
    this.relations = new RelationGenerator(choices, dialect);
  }

  Statement generateQuery() {
    int depth = choices.pickOne(List.of(0, 0, 1, 1, 1, 2));
    return switch (choices.nextInt(14)) {
      case 0, 1 -> select(wrapRelation(relations.generateRelation(depth)));
      case 2, 3, 4, 5 -> select(relations.generateJoin(depth));
      case 6 ->
          aggregate(
              choices.nextChance(60)
                  ? relations.generateJoin(depth)
                  : wrapRelation(relations.generateRelation(depth)));
      case 7 -> aggregate(wrapRelation(relations.generateColocatedUnion()));
      case 8 -> generateSelfJoin(depth);
      case 9, 10 -> generateDimensionJoin();
      case 11 -> generateColocatedSortedJoin();
      default -> generateSortedJoin(choices.nextChance(50) ? 0 : depth);
    };
  }

  private JoinClause wrapRelation(String relation) {
    String alias = choices.nextAlias();
    return new JoinClause("", relation + " " + alias, List.of(alias));
  }

  private Statement select(JoinClause join) {
    return Statement.ofQuery(
        Kind.QUERY,
        "SELECT %s%s FROM %s%s"
            .formatted(join.hint(), generateColumns(join), join.from(), generateWhere(join)));
  }

  private Statement aggregate(JoinClause join) {
    String keys =
        expressions.expandTemplate(
            choices.pickOne("$a.k", "$a.k", "$a.k", "$a.k, $a.j", "$a.Info.Floor"),
            choices.pickOne(join.aliases()));
    String alias = choices.pickOne(join.aliases());
    String function = choices.pickOne("sum(%s)", "max(%s)", "count(DISTINCT %s)");
    return Statement.ofQuery(
        Kind.QUERY,
        "SELECT %s%s, count(*), %s FROM %s%s GROUP BY ALL"
            .formatted(
                join.hint(),
                keys,
                function.formatted(
                    choices.nextChance(50) ? alias + ".qty" : expressions.generateNumber(alias)),
                join.from(),
                generateWhere(join)));
  }

  /** A broadcast join that reads only numbers from its small side. */
  private Statement generateDimensionJoin() {
    String type = choices.pickOne("INNER", "INNER", "LEFT", "SEMI");
    return Statement.ofQuery(
        Kind.QUERY,
        "SELECT /*+ BROADCAST(d) */ %s, %s FROM %s f %s JOIN %s d ON %s"
            .formatted(
                expressions.generateValue("f"),
                expressions.generateNumber(type.equals("SEMI") ? "f" : "d"),
                relations.generateRelation(choices.nextChance(70) ? 0 : 1),
                type,
                relations.generateDimension(),
                expressions.generateJoinCondition("f", "d")));
  }

  /** Two uses of one WITH query, whose exchanges Spark may reuse. */
  private Statement generateSelfJoin(int depth) {
    String left = choices.nextAlias();
    String right = choices.nextAlias();
    String from =
        "shared %s %s JOIN shared %s ON %s"
            .formatted(
                left,
                choices.pickOne("INNER", "LEFT", "FULL"),
                right,
                expressions.generateJoinCondition(left, right));
    return Statement.ofQuery(
        Kind.QUERY,
        "WITH shared AS (SELECT * FROM %s) %s"
            .formatted(
                relations.generateRelation(depth),
                select(new JoinClause("", from, List.of(left, right))).sql()));
  }

  /** A join of two colocated tables on a whole key, in the order of that key. */
  private Statement generateColocatedSortedJoin() {
    String from =
        "%s a JOIN %s b ON a.k = b.k"
            .formatted(
                dialect.getTableName(choices.pickOne(FuzzTables.NAMES.subList(0, 2))),
                dialect.getTableName(choices.pickOne(FuzzTables.NAMES.subList(0, 4))));
    JoinClause join = new JoinClause("", from, List.of("a", "b"));
    return Statement.ofQuery(
        Kind.SORTED_QUERY,
        "SELECT a.k, %s FROM %s%s ORDER BY 1"
            .formatted(generateColumns(join), from, generateWhere(join)));
  }

  private Statement generateSortedJoin(int depth) {
    boolean isFunction = choices.nextChance(70);
    JoinClause join =
        isFunction
            ? relations.generateJoinFunction("sej", depth)
            : relations.generateJoin("INNER", depth);
    String order = isFunction ? "" : choices.pickOne("", "", " NULLS LAST", " DESC");
    return Statement.ofQuery(
        Kind.SORTED_QUERY,
        "SELECT %s%s.k, %s FROM %s%s%s"
            .formatted(
                join.hint(),
                join.aliases().get(0),
                generateColumns(join),
                join.from(),
                generateWhere(join),
                isFunction && dialect == Dialect.DOVETAIL ? "" : " ORDER BY 1" + order));
  }

  private String generateColumns(JoinClause join) {
    List<String> columns = new ArrayList<>();
    for (int count = 1 + choices.nextInt(3); count > 0; count--) {
      columns.add(expressions.generateValue(choices.pickOne(join.aliases())));
    }
    return String.join(", ", columns);
  }

  private String generateWhere(JoinClause join) {
    List<String> aliases = join.aliases();
    if (aliases.size() > 1 && choices.nextChance(10)) {
      return " WHERE " + expressions.expandTemplate("$a.j = $b.j", aliases.get(0), aliases.get(1));
    }
    return choices.nextChance(aliases.size() > 1 ? 25 : 50)
        ? " WHERE " + relations.generateFilter(choices.pickOne(aliases), 0)
        : "";
  }
}
