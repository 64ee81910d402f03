package io.dovetail.parser;

import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.BANG;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.DISTINCT;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.IS;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.NOT;

import java.util.List;
import org.antlr.v4.runtime.Token;

/** Looks at a list of tokens without minding its ends. */
final class Tokens {
  private Tokens() {}

  /** The type of a token, or EOF outside the list. */
  static int typeAt(List<Token> tokens, int index) {
    return index >= 0 && index < tokens.size() ? tokens.get(index).getType() : Token.EOF;
  }

  /** The type of the last token, or EOF if there is none. */
  static int lastType(List<Token> tokens) {
    return typeAt(tokens, tokens.size() - 1);
  }

  /** Whether a FROM at this index belongs to {@code IS [NOT] DISTINCT FROM}. */
  static boolean isDistinctFrom(List<Token> tokens, int index) {
    int lead = typeAt(tokens, index - 2);
    return typeAt(tokens, index - 1) == DISTINCT && (lead == IS || lead == NOT || lead == BANG);
  }
}
