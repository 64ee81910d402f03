package io.dovetail.parser;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptSplitterTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "ej(a, b, `id)",
        "SELECT * FROM ej(a, b, `x`y, [`p,`q], a.s = ';') WHERE `c;d` = 1",
        "SELECT * FROM lj(ej(a, b, `编号), (SELECT 1, 2, `e, f;`), array(`k))",
        "SELECT ';', \"a;\", 'it\\'s;', r'\\', '😀;' AS `名;称`",
        "SELECT /* a; /* b; */ ' */ 1 -- c; `\n + 2",
        "SELECT /*+ REPARTITION(2) */ begin, end FROM t",
        "BEGIN END",
        "BEGIN SELECT 1; BEGIN END; inner1: BEGIN ej(a, b, `k); END inner1; END",
        "BEGIN IF a THEN BEGIN SELECT 1; END; ELSE SELECT 2; END IF; END",
        "BEGIN CASE WHEN a THEN SELECT CASE WHEN b THEN begin ELSE begin END, end; END CASE; END",
        "BEGIN WHILE a DO BEGIN SET b = 1; END; END WHILE; REPEAT SET c = 1; UNTIL d END REPEAT; END",
        "BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN SELECT 1; END; SELECT 1 / 0; END"
      })
  void keepsAStatementWhole(String statement) {
    assertThat(texts(statement + ";" + statement + ";\n" + statement))
        .containsExactly(statement, statement, statement);
  }

  @Test
  void dropsCommentsAndEmptyStatements() {
    assertThat(texts("-- it's; a\n;; /* ` */ SELECT 1 -- b\n; -- 结束")).containsExactly("SELECT 1");
    assertThat(texts(" \n")).isEmpty();
  }

  @Test
  void knowsWhereEachStatementStarts() {
    assertThat(ScriptSplitter.split("-- 😀\nSELECT '😀'; SELECT\n2"))
        .containsExactly(
            new ScriptSplitter.Piece("SELECT '😀'", 2, 0),
            new ScriptSplitter.Piece("SELECT\n2", 2, 12));
  }

  @Test
  void leavesMalformedTextToTheParser() {
    assertThat(texts("ej(a, b, [`k; SELECT 1); /* open; SELECT 2"))
        .containsExactly("ej(a, b, [`k", "SELECT 1)", "/* open; SELECT 2");
  }

  private static List<String> texts(String script) {
    return ScriptSplitter.split(script).stream().map(ScriptSplitter.Piece::text).toList();
  }
}
