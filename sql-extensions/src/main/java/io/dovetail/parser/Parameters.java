package io.dovetail.parser;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.Scala;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.HybridParameterContext;
import org.apache.spark.sql.catalyst.parser.NamedParameterContext;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.PositionalParameterContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.NamedParameterMarkerContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.PosParameterLiteralContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.PositionalParameterMarkerRuleContext;

/**
 * The values given for a statement's parameter markers. Spark 4.1 binds them by writing each as a
 * literal into the text, so that they also reach names, options and stored definitions. Its own
 * code for that cannot read our syntax.
 */
record Parameters(List<Expression> positional, Map<String, Expression> named) {
  static Parameters of(ParameterContext context) {
    if (context instanceof NamedParameterContext byName) {
      return new Parameters(List.of(), Scala.map(byName.params()));
    }
    if (context instanceof PositionalParameterContext byPosition) {
      return new Parameters(list(byPosition.params()), Map.of());
    }
    HybridParameterContext both = (HybridParameterContext) context;
    List<Expression> values = list(both.args());
    List<String> names = list(both.paramNames());
    Map<String, Expression> named = new HashMap<>();
    for (int i = 0; i < Math.min(names.size(), values.size()); i++) {
      named.put(names.get(i), values.get(i));
    }
    return new Parameters(values, named);
  }

  boolean isEmpty() {
    return positional.isEmpty() && named.isEmpty();
  }

  /** The text with a literal in place of each marker in its parse tree. */
  String bind(String text, ParseTree tree) {
    List<ParserRuleContext> markers = new ArrayList<>();
    collectMarkers(tree, markers);
    StringBuilder bound = new StringBuilder();
    int copied = 0;
    int copiedCodePoints = 0;
    for (int i = 0; i < markers.size(); i++) {
      ParserRuleContext marker = markers.get(i);
      Token first = marker.getStart();
      if (first.getType() != markers.get(0).getStart().getType()) {
        throw ParseErrors.mixedParameters(first);
      }
      int start = text.offsetByCodePoints(copied, first.getStartIndex() - copiedCodePoints);
      bound.append(text, copied, start);
      // A blank keeps the literal from fusing with its neighbour, as in 1-? with a negative value.
      if (start > 0 && "(, ".indexOf(text.charAt(start - 1)) < 0) {
        bound.append(' ');
      }
      bound.append(value(marker, i).sql());
      copiedCodePoints = marker.getStop().getStopIndex() + 1;
      copied = text.offsetByCodePoints(start, copiedCodePoints - first.getStartIndex());
      if (copied < text.length() && "), ".indexOf(text.charAt(copied)) < 0) {
        bound.append(' ');
      }
    }
    return bound.append(text, copied, text.length()).toString();
  }

  private Expression value(ParserRuleContext marker, int index) {
    Token first = marker.getStart();
    if (marker instanceof NamedParameterMarkerContext byName) {
      String name = byName.simpleIdentifier().getText();
      Expression value = named.get(name);
      if (value == null) {
        throw ParseErrors.unboundParameter(first, name);
      }
      return value;
    }
    if (index >= positional.size()) {
      throw ParseErrors.unboundParameter(first, "_" + first.getStartIndex());
    }
    return positional.get(index);
  }

  private static void collectMarkers(ParseTree tree, List<ParserRuleContext> markers) {
    if (tree instanceof NamedParameterMarkerContext
        || tree instanceof PosParameterLiteralContext
        || tree instanceof PositionalParameterMarkerRuleContext) {
      markers.add((ParserRuleContext) tree);
      return;
    }
    for (int i = 0; i < tree.getChildCount(); i++) {
      collectMarkers(tree.getChild(i), markers);
    }
  }
}
