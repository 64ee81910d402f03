package io.dovetail.shim;

import java.util.Optional;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.JoinCriteriaContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.JoinPostfixContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.JoinRelationContext;
import org.apache.spark.sql.catalyst.parser.SqlStatementSplitResult;

/** The parts of a parser and of the grammar that changed in Spark 4.3. */
public abstract class ParserShims implements ParserInterface {
  protected abstract ParserInterface getDelegate();

  @Override
  public SqlStatementSplitResult splitStatements(String text) {
    return getDelegate().splitStatements(text);
  }

  /** The ON or USING clause of a join. */
  public static Optional<JoinCriteriaContext> findJoinCriteria(JoinRelationContext join) {
    return Optional.ofNullable(join.joinPostfix()).map(JoinPostfixContext::joinCriteria);
  }
}
