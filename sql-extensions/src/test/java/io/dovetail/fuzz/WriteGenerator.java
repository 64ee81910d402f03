package io.dovetail.fuzz;

import static io.dovetail.fuzz.Statement.DELETED;
import static io.dovetail.fuzz.Statement.UNCHANGED;

import java.util.List;

/** Generates an UPDATE, DELETE or MERGE, or the SELECT that returns the changes it must make. */
final class WriteGenerator {
  private final Choices choices;
  private final Dialect dialect;
  private final ExpressionGenerator expressions;
  private final RelationGenerator relations;
  private final String markPrefix;
  private final String table;
  private final String target;
  private final int depth;

  /** Each {@code mark} that the statement assigns starts with {@code markPrefix}. */
  WriteGenerator(Choices choices, Dialect dialect, String markPrefix) {
    this.choices = choices;
    this.dialect = dialect;
    this.expressions = new ExpressionGenerator(choices);
    this.relations = new RelationGenerator(choices, dialect);
    this.markPrefix = markPrefix;
    this.table = relations.pickTable();
    this.target = dialect.getTableName(table) + " t";
    this.depth = choices.pickOne(List.of(0, 1, 1));
  }

  Statement generateWrite() {
    return switch (choices.nextInt(8)) {
      case 0 -> generateUpdate();
      case 1, 2 -> generateJoinedUpdate();
      case 3, 4 -> generateDelete();
      default -> generateMerge();
    };
  }

  private Statement generateUpdate() {
    String mark = generateMark("t");
    String where = relations.generateFilter("t", depth);
    return selectText(
        "UPDATE %s SET mark = %s WHERE %s".formatted(target, mark, where),
        "SELECT t.id, %s FROM %s WHERE %s".formatted(mark, target, where));
  }

  private Statement generateJoinedUpdate() {
    String mark = generateMark(choices.pickOne("s", "t"));
    String from =
        "%s %s JOIN %s s ON %s"
            .formatted(
                target,
                choices.pickOne("INNER", "INNER", "INNER", "LEFT", "RIGHT"),
                generateSource(),
                expressions.generateJoinCondition("t", "s"));
    String where = choices.nextChance(30) ? relations.generateFilter("t", 0) : "true";
    return selectText(
        "UPDATE t SET mark = %s FROM %s WHERE %s".formatted(mark, from, where),
        "SELECT DISTINCT t.id, %s FROM %s WHERE t.id IS NOT NULL AND %s"
            .formatted(mark, from, where));
  }

  private Statement generateDelete() {
    String select = "SELECT DISTINCT t.id, '%s' FROM %s".formatted(DELETED, target);
    if (choices.nextChance(50)) {
      String where = " WHERE " + relations.generateFilter("t", depth);
      return selectText("DELETE FROM " + target + where, select + where);
    }
    String source =
        "%s s WHERE %s".formatted(generateSource(), expressions.generateJoinCondition("t", "s"));
    return selectText("DELETE FROM " + target + " USING " + source, select + ", " + source);
  }

  /** Inserted rows have a negative {@code id}, and a key that no other row has. */
  private Statement generateMerge() {
    boolean inserts = choices.nextChance(40);
    boolean updatesUnmatched = choices.nextChance(25);
    String source =
        inserts || choices.nextChance(15)
            ? "(" + relations.generateAggregate(depth) + ")"
            : generateSource();
    String on = expressions.generateJoinCondition("t", "s");
    String deleteIf = choices.nextChance(30) ? expressions.generatePredicate("t") : "false";
    String updateIf = choices.nextChance(40) ? expressions.generatePredicate("s") : "true";
    String unmatchedIf = expressions.generatePredicate("t");
    String mark = generateMark("s");
    String unmatchedMark = generateMark("t");

    StringBuilder merge =
        new StringBuilder("MERGE INTO %s USING %s s ON %s".formatted(target, source, on));
    merge.append(" WHEN MATCHED AND %s THEN DELETE".formatted(deleteIf));
    merge.append(" WHEN MATCHED AND %s THEN UPDATE SET mark = %s".formatted(updateIf, mark));
    if (inserts) {
      merge.append(" WHEN NOT MATCHED AND s.k >= 0 THEN INSERT (id, k, j, Label, mark)");
      merge.append(" VALUES (-1 - s.k, 1000 + s.k, 0, concat('new', s.k), %s)".formatted(mark));
    }
    if (updatesUnmatched) {
      merge.append(
          " WHEN NOT MATCHED BY SOURCE AND %s THEN UPDATE SET mark = %s"
              .formatted(unmatchedIf, unmatchedMark));
    }
    String change =
        "CASE WHEN t.id IS NULL THEN %s WHEN s.present IS NULL THEN IF(%s, %s, '%s')"
                .formatted(mark, unmatchedIf, unmatchedMark, UNCHANGED)
            + " WHEN %s THEN '%s' WHEN %s THEN %s ELSE '%s' END"
                .formatted(deleteIf, DELETED, updateIf, mark, UNCHANGED);
    String type =
        inserts ? (updatesUnmatched ? "FULL" : "LEFT") : (updatesUnmatched ? "RIGHT" : "INNER");
    return selectText(
        merge.toString(),
        ("SELECT coalesce(t.id, -1 - s.k), %s FROM (SELECT *, true AS present FROM %s) s"
                + " %s JOIN %s ON %s WHERE t.id IS NOT NULL OR s.k >= 0")
            .formatted(change, source, type, target, on));
  }

  private String generateSource() {
    return switch (choices.nextInt(3)) {
      case 0 -> Dialect.REFERENCE.getTableName(relations.pickTable());
      case 1 -> relations.generateDimension();
      default -> relations.generateRelation(depth);
    };
  }

  private String generateMark(String alias) {
    return "concat('%s', coalesce(%s, -1))"
        .formatted(markPrefix, expressions.generateNumber(alias));
  }

  private Statement selectText(String write, String reference) {
    return new Statement(
        Statement.Kind.WRITE, dialect == Dialect.DOVETAIL ? write : reference, table);
  }
}
