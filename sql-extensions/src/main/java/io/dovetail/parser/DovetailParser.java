package io.dovetail.parser;

import io.delta.sql.parser.DeltaSqlParser;
import java.util.Optional;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.VariableSubstitution;

/**
 * Parses our syntax, and hands any other text unchanged to Delta's parser and so to Spark's.
 *
 * <p>Delta's parser is built here and not by its own extension, because it drops the values of
 * parameter markers. This one carries them around it.
 */
public final class DovetailParser extends ForwardingParser {
  private final ParserInterface inner;
  private final Runnable beforeStatement;

  /** Wraps the session's parser, which does not include Delta's. */
  public DovetailParser(ParserInterface inner) {
    this(inner, () -> {});
  }

  /** The same, with a step to take before each statement is parsed. */
  public DovetailParser(ParserInterface inner, Runnable beforeStatement) {
    super(new DeltaSqlParser(inner));
    this.inner = inner;
    this.beforeStatement = beforeStatement;
  }

  @Override
  public LogicalPlan parsePlan(String text) throws ParseException {
    beforeStatement.run();
    Optional<SplicedText> ours = splice(text);
    return ours.isPresent() ? ours.get().statement() : super.parsePlan(text);
  }

  @Override
  public LogicalPlan parseQuery(String text) throws ParseException {
    Optional<SplicedText> ours = splice(text);
    return ours.isPresent() ? ours.get().query() : super.parseQuery(text);
  }

  @Override
  public LogicalPlan parsePlanWithParameters(String text, ParameterContext given)
      throws ParseException {
    beforeStatement.run();
    if (text.equals(ArgumentOrder.PROBE)) {
      return ArgumentOrder.echo(Parameters.of(given));
    }
    ParameterContext context = ArgumentOrder.restore(given);
    Parameters parameters = Parameters.of(context);
    if (parameters.isEmpty()) {
      return parsePlan(text);
    }
    Optional<SplicedText> ours = splice(text);
    if (ours.isPresent()) {
      // Under the legacy setting the markers stay, and Spark binds them during analysis.
      boolean legacy = SQLConf.get().legacyParameterSubstitutionConstantsOnly();
      return (legacy ? ours.get() : ours.get().bind(parameters)).statement();
    }
    ParserInterface binding =
        new ForwardingParser(inner) {
          @Override
          public LogicalPlan parsePlan(String passedOn) throws ParseException {
            return inner.parsePlanWithParameters(passedOn, context);
          }
        };
    return new DeltaSqlParser(binding).parsePlan(text);
  }

  private static Optional<SplicedText> splice(String text) {
    return SplicedText.of(text.contains("${") ? new VariableSubstitution().substitute(text) : text);
  }
}
