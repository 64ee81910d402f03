package io.dovetail.shim;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.MapPartitionsRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.DescribeRelation;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.SampleMethod;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.execution.CacheManager;
import org.apache.spark.sql.execution.CachedData;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DescribeTableExec;
import scala.Function3;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/** The logical plans and expressions whose constructors changed in Spark 4.2. */
public final class PlanShims {
  private PlanShims() {}

  /** How an INSERT treats the table's rows and finds its columns. */
  public enum InsertMode {
    APPEND_BY_POSITION,
    APPEND_BY_NAME,
    OVERWRITE_BY_NAME
  }

  public static LogicalPlan createInsert(
      LogicalPlan table, List<String> columns, LogicalPlan query, InsertMode mode) {
    return new InsertIntoStatement(
        table,
        /* partitionSpec= */ Scala.map(Map.<String, Option<String>>of()),
        seq(columns),
        query,
        /* overwrite= */ mode == InsertMode.OVERWRITE_BY_NAME,
        /* ifPartitionNotExists= */ false,
        /* byName= */ mode != InsertMode.APPEND_BY_POSITION,
        /* replaceCriteriaOpt= */ Scala.none(),
        /* withSchemaEvolution= */ false);
  }

  /** Whether the INSERT has REPLACE USING, ON or WHERE. */
  public static boolean hasReplaceClause(InsertIntoStatement insert) {
    return insert.replaceCriteriaOpt().isDefined();
  }

  /** Whether the INSERT or DataFrame write has WITH SCHEMA EVOLUTION. */
  public static boolean hasSchemaEvolution(LogicalPlan write) {
    return (write instanceof InsertIntoStatement insert && insert.withSchemaEvolution())
        || (write instanceof V2WriteCommand command && command.withSchemaEvolution());
  }

  public static LogicalPlan createAppend(
      DataSourceV2Relation table, LogicalPlan query, Map<String, String> options) {
    return AppendData.byName(table, query, Scala.map(options), /* withSchemaEvolution= */ false);
  }

  public static LogicalPlan createOverwrite(
      DataSourceV2Relation table, LogicalPlan query, Map<String, String> options) {
    return OverwriteByExpression.byName(
        table, query, Literal.TrueLiteral(), Scala.map(options), /* withSchemaEvolution= */ false);
  }

  public static UnresolvedRelation requirePrivileges(
      UnresolvedRelation table, TableWritePrivilege... privileges) {
    return table.requireWritePrivileges(seq(privileges).toSet());
  }

  public static LogicalPlan replaceSink(WriteToStream stream, Table sink) {
    return new WriteToStream(
        stream.name(),
        stream.sinkName(),
        stream.resolvedCheckpointLocation(),
        sink,
        stream.outputMode(),
        stream.deleteCheckpointOnStop(),
        stream.inputQuery(),
        stream.catalogAndIdent(),
        stream.catalogTable());
  }

  public static LogicalPlan createSample(LogicalPlan rows, double fraction) {
    return new Sample(
        0,
        fraction,
        /* withReplacement= */ false,
        /* seed= */ Scala.some(0L),
        rows,
        SampleMethod.Bernoulli$.MODULE$);
  }

  public static Expression callFunction(String name, Expression... arguments) {
    return new UnresolvedFunction(
        seq(name),
        seq(arguments),
        /* isDistinct= */ false,
        /* filter= */ Scala.none(),
        /* ignoreNulls= */ Scala.none(),
        /* orderingWithinGroup= */ seq(),
        /* isInternal= */ false);
  }

  public static boolean describesPartition(DescribeRelation command) {
    return false;
  }

  public static SparkPlan createDescribeExtended(ResolvedTable table, Seq<Attribute> output) {
    return new DescribeTableExec(
        output, table.catalog().name(), table.identifier(), table.table(), /* isExtended= */ true);
  }

  /** The plan with cached queries replaced by their caches. */
  public static LogicalPlan useCachedData(CacheManager cache, LogicalPlan normalized) {
    return cache.useCachedData(normalized, (CachedData entry) -> true);
  }

  public static <T, R> RDD<R> mapPartitions(
      RDD<T> rows,
      Function3<TaskContext, Object, Iterator<T>, Iterator<R>> function,
      ClassTag<R> type) {
    return new MapPartitionsRDD<>(
        rows,
        function,
        /* preservesPartitioning= */ false,
        /* isFromBarrier= */ false,
        /* isOrderSensitive= */ false,
        /* preservesPartitionSizes= */ false,
        type,
        rows.elementClassTag());
  }
}
