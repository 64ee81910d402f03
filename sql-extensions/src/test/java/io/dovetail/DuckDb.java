package io.dovetail;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** DuckDB as a second opinion. */
public final class DuckDb {
  private DuckDb() {}

  /** A query's rows, in the form of {@link TestSpark#rows}. */
  public static List<String> rows(Connection duck, String query) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (var statement = duck.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      while (result.next()) {
        StringJoiner row = new StringJoiner(" | ");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row.toString());
      }
    }
    return rows;
  }
}
