package io.dovetail.faults;

import io.dovetail.storage.FileCache;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Names and paths are data, in every statement. */
class OddNamesTest extends DirectoryTest {
  @ParameterizedTest
  @ValueSource(strings = {"k.'\"`键", "the key, (1)"})
  void ofColumnsViewsAndFolders(String key) {
    String k = QuotingUtils.quoteIdentifier(key);
    String v = QuotingUtils.quoteIdentifier("v" + key);
    String view = QuotingUtils.quoteIdentifier("a view's \"名\" `");
    String t =
        "delta." + QuotingUtils.quoteIdentifier(root.resolve("a.b 100% `'\" таблица").toString());
    run(
        "CREATE TABLE %s (%s INT PRIMARY KEY, %s INT) USING column OPTIONS (buckets '1')"
            .formatted(t, k, v),
        "CREATE TEMP VIEW %s AS VALUES (1, 5), (2, 6) AS s(%s, n)".formatted(view, k),
        "INSERT INTO %s (%s, %s) VALUES (0, 1), (0, 2), (0, 3)".formatted(t, v, k),
        "PUT INTO %s (%s, %s) VALUES (3, 1), (4, 1)".formatted(t, k, v),
        "UPDATE %1$s x SET %3$s = n FROM %4$s WHERE x.%2$s = %4$s.%2$s".formatted(t, k, v, view),
        "DELETE FROM %s WHERE %s = 4".formatted(t, k),
        "OPTIMIZE " + t);
    FileCache.clear();
    assertRows("TABLE " + t).containsExactlyInAnyOrder("1 | 5", "2 | 6", "3 | 1");
    String literal = "'" + key.replace("'", "\\'") + "'";
    assertRows("SELECT %s, n FROM sej(%s x, %s, %s)".formatted(v, t, view, literal))
        .containsExactly("5 | 5", "6 | 6");
    run(
        "MERGE INTO %1$s x USING %4$s s ON x.%2$s = s.%2$s + 2 WHEN MATCHED THEN UPDATE SET %3$s = n WHEN NOT MATCHED THEN INSERT (%2$s, %3$s) VALUES (4, n)"
            .formatted(t, k, v, view),
        "DELETE FROM %1$s x USING %3$s s WHERE x.%2$s = s.%2$s AND n = 5".formatted(t, k, view),
        "DELETE FROM %s TABLE %s".formatted(t, view),
        "ALTER TABLE %s SET TBLPROPERTIES ('dovetail.buckets' = '2')".formatted(t));
    assertRows("TABLE " + t).containsExactlyInAnyOrder("3 | 5", "4 | 6");
    run("TRUNCATE TABLE " + t);
    assertRows("TABLE " + t).isEmpty();
  }
}
