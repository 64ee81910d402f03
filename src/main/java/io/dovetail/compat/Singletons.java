package io.dovetail.compat;

import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.AttributeMap;
import org.apache.spark.sql.catalyst.expressions.AttributeMap$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.optimizer.InjectRuntimeFilter$;
import org.apache.spark.sql.catalyst.optimizer.JoinSelectionHelper;
import org.apache.spark.sql.catalyst.parser.AbstractParser$;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.LeftSingle$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.ColumnStat;
import org.apache.spark.sql.delta.CheckpointProtectionTableFeature$;
import org.apache.spark.sql.delta.DeletionVectorsTableFeature$;
import org.apache.spark.sql.delta.TransactionExecutionObserver;
import org.apache.spark.sql.delta.TransactionExecutionObserver$;
import org.apache.spark.sql.delta.V2CheckpointTableFeature$;
import org.apache.spark.sql.delta.actions.Protocol;
import org.apache.spark.sql.execution.datasources.DataSourceStrategy$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;

/** Members of Spark's Scala objects that Java can reach only through {@code MODULE$}. */
public final class Singletons {
  private Singletons() {}

  /** Empties the parser's caches if they have outgrown the session's limit. */
  public static void trimParserCaches(SqlBaseParser parser, SQLConf conf) {
    AbstractParser$.MODULE$.maybeClearParserCaches(parser, conf);
  }

  /** Spark's rules for choosing a join, which this object of its optimizer happens to have. */
  public static JoinSelectionHelper joinSelection() {
    return InjectRuntimeFilter$.MODULE$;
  }

  public static boolean isLeft(BuildSide side) {
    return side.equals(BuildLeft$.MODULE$);
  }

  public static boolean isLeftOuter(JoinType type) {
    return type.equals(LeftOuter$.MODULE$);
  }

  public static boolean isRightOuter(JoinType type) {
    return type.equals(RightOuter$.MODULE$);
  }

  public static boolean isFullOuter(JoinType type) {
    return type.equals(FullOuter$.MODULE$);
  }

  /** The join of a scalar subquery, which must fail on a second match. No merge join does. */
  public static boolean isLeftSingle(JoinType type) {
    return type.equals(LeftSingle$.MODULE$);
  }

  public static boolean isLeftSemi(JoinType type) {
    return type.equals(LeftSemi$.MODULE$);
  }

  /** Spark's version, without a vendor's suffix. */
  public static String sparkVersion() {
    return org.apache.spark.package$.MODULE$.SPARK_VERSION_SHORT();
  }

  /** The observer of Delta's transactions on this thread. */
  public static TransactionExecutionObserver observer() {
    return (TransactionExecutionObserver) TransactionExecutionObserver$.MODULE$.getObserver();
  }

  /** A condition in the form that Parquet's filters are made from, if it has one. */
  public static Optional<Filter> sourceFilter(Expression condition) {
    return Scala.optional(
        DataSourceStrategy$.MODULE$.translateFilter(
            condition, /* supportNestedPredicatePushdown= */ true));
  }

  public static boolean hasDeletionVectors(Protocol protocol) {
    return protocol.isFeatureSupported(DeletionVectorsTableFeature$.MODULE$);
  }

  /** Whether checkpoints are single Parquet files that any writer may add and remove. */
  public static boolean hasClassicCheckpoints(Protocol protocol) {
    return !protocol.isFeatureSupported(V2CheckpointTableFeature$.MODULE$)
        && !protocol.isFeatureSupported(CheckpointProtectionTableFeature$.MODULE$);
  }

  public static AttributeMap<ColumnStat> noColumnStatistics() {
    return AttributeMap$.MODULE$.empty();
  }
}
