package io.dovetail.parser;

import java.util.List;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/** A token that is not in the user's text. It borrows the position of one that is. */
sealed class MadeToken extends CommonToken permits JoinCall.On, FoldedRows {
  /** Keeps the text of the user's token, so that a syntax error quotes what the user wrote. */
  MadeToken(int type, Token at) {
    super(at);
    setType(type);
  }

  /** A name or a literal, whose text Spark reads. */
  static Token withText(int type, String text, Token at) {
    MadeToken token = new MadeToken(type, at);
    token.setText(text);
    return token;
  }

  /** A token that ends a construct at {@code last}. An error at it is reported at {@code next}. */
  static Token between(int type, Token last, Token next) {
    MadeToken token = new MadeToken(type, next);
    token.setStartIndex(last.getStopIndex());
    token.setStopIndex(last.getStopIndex());
    return token;
  }

  /** Adds keywords or punctuation of the given types. */
  static void add(List<Token> tokens, Token at, int... types) {
    for (int type : types) {
      tokens.add(new MadeToken(type, at));
    }
  }
}
