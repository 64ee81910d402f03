package io.dovetail.parser;

import io.dovetail.plan.JoinNaming;
import java.util.Locale;

/** A quick look at a statement's words that spares most plain SQL a second pass of the lexer. */
final class Triggers {
  private Triggers() {}

  /** False only if the text holds none of our syntax. */
  static boolean mayHoldOurSyntax(String text, JoinNaming naming) {
    boolean update = false;
    boolean hasParenthesis = text.indexOf('(') >= 0;
    boolean using = false;
    int end = 0;
    while (end < text.length()) {
      int start = end;
      while (end < text.length() && isWordPart(text.charAt(end))) {
        end++;
      }
      if (end == start) {
        end++;
      } else if (end - start <= "truncate".length()) {
        String word = text.substring(start, end).toLowerCase(Locale.ROOT);
        boolean found =
            switch (word) {
              case "put", "delete", "truncate" -> true;
              case "join" -> naming == JoinNaming.DOLPHINDB;
              case "from" -> update;
              case "set" -> update && hasParenthesis;
              case "column", "row" -> using;
              default -> JoinCall.isFunctionName(word);
            };
        if (found) {
          return true;
        }
        update |= word.equals("update");
        using |= word.equals("using");
      }
    }
    return false;
  }

  private static boolean isWordPart(char c) {
    return c == '_' || Character.isLetterOrDigit(c);
  }
}
