package io.dovetail.execution.write;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.plan.Markers;
import io.dovetail.plan.TargetRows;
import io.dovetail.plan.Write;
import io.dovetail.plan.WriteRows;
import io.dovetail.shim.PlanShims;
import io.dovetail.table.ColumnTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.CreateTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.DeleteAction;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.InsertAction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Builds the statement of Spark's that changes the same table and columns as one of ours. It is
 * only ever planned, for other extensions' rules and for listeners, and never run.
 */
public final class StandardStatements {
  private static final scala.collection.immutable.Map<String, String> NO_OPTIONS =
      Scala.map(Map.<String, String>of());

  private StandardStatements() {}

  public static LogicalPlan buildWrite(WriteRows node) {
    DataSourceV2Relation table = node.target().relation().newInstance();
    List<Attribute> assigned = ColumnTable.pick(Plans.output(table), node.write().columns());
    return markStandard(
        switch (node.write().kind()) {
          case INSERT -> PlanShims.createAppend(table, selectValues(node), Map.of());
          case OVERWRITE -> PlanShims.createOverwrite(table, selectValues(node), Map.of());
          case PUT -> buildUpsert(node, table, assigned);
          case UPDATE ->
              new UpdateTable(
                  table, assignAll(assigned, assigned), Scala.some(getOwnCondition(node, table)));
          case DELETE -> new DeleteFromTable(table, getOwnCondition(node, table));
          case MERGE -> node.write().merge().orElseThrow().command().clone();
        });
  }

  /** The read of the target, whose relation our jobs replace before any other rule sees it. */
  public static LogicalPlan buildTargetRead(WriteRows node) {
    DataSourceV2Relation table = node.target().relation().newInstance();
    if (node.write().matchesByKey()) {
      return Plans.project(
          ColumnTable.<Attribute>pick(Plans.output(table), node.target().table().key()), table);
    }
    if (node.write().kind() == Write.Kind.MERGE) {
      return table;
    }
    TargetRows mark = TargetRows.in(node.query());
    return TargetRows.replace(node.query(), mark.child(), List.of());
  }

  /** The definition is Delta's CREATE or REPLACE TABLE. */
  public static LogicalPlan buildCreate(LogicalPlan definition, LogicalPlan query) {
    if (definition instanceof ReplaceTable replace) {
      return new ReplaceTableAsSelect(
          replace.name(),
          seq(),
          rename(query, replace.tableSchema()),
          replace.tableSpec(),
          NO_OPTIONS,
          replace.orCreate(),
          /* isAnalyzed= */ false);
    }
    CreateTable create = (CreateTable) definition;
    return new CreateTableAsSelect(
        create.name(),
        seq(),
        rename(query, create.tableSchema()),
        create.tableSpec(),
        NO_OPTIONS,
        create.ignoreIfExists(),
        /* isAnalyzed= */ false);
  }

  private static LogicalPlan rename(LogicalPlan query, StructType columns) {
    List<Attribute> values = Plans.output(query);
    return Plans.project(
        IntStream.range(0, Math.min(values.size(), columns.size()))
            .mapToObj(i -> Expressions.named(columns.apply(i).name(), values.get(i)))
            .toList(),
        query);
  }

  private static LogicalPlan markStandard(LogicalPlan statement) {
    statement.setTagValue(Markers.STANDARD, true);
    return statement;
  }

  private static LogicalPlan selectValues(WriteRows node) {
    return rename(node.query(), node.target().table().select(node.write().columns()));
  }

  private static LogicalPlan buildUpsert(
      WriteRows node, DataSourceV2Relation table, List<Attribute> assigned) {
    LogicalPlan source = node.query();
    Seq<Assignment> values = assignAll(assigned, Plans.output(source));
    List<MergeAction> matched = new ArrayList<>();
    node.write()
        .field(Write.Extra.DELETES)
        .ifPresent(
            field -> matched.add(new DeleteAction(Scala.some(Plans.output(source).get(field)))));
    matched.add(new UpdateAction(Scala.none(), values, /* fromStar= */ false));
    ColumnTable definition = node.target().table();
    Expression sameKey =
        Expressions.pairwise(
            ColumnTable.pick(Plans.output(table), definition.key()),
            new KeyRules(definition, node.write()).getSourceColumns(source, definition.key()),
            EqualTo::new);
    return new MergeIntoTable(
        table,
        source,
        sameKey,
        seq(matched),
        seq(new InsertAction(Scala.none(), values)),
        seq(),
        /* withSchemaEvolution= */ false);
  }

  private static Seq<Assignment> assignAll(List<Attribute> columns, List<Attribute> values) {
    return seq(
        IntStream.range(0, columns.size())
            .mapToObj(i -> new Assignment(columns.get(i), values.get(i)))
            .toList());
  }

  /** The part of the WHERE clause that reads only the target, which Delta can express. */
  private static Expression getOwnCondition(WriteRows node, DataSourceV2Relation table) {
    List<Attribute> read = TargetRows.in(node.query()).columns();
    return Expressions.allOf(
        TargetRows.findCondition(node.query()).stream()
            .flatMap(condition -> Expressions.conjuncts(condition).stream())
            .map(condition -> Expressions.replace(condition, read, Plans.output(table)))
            .filter(condition ->
                condition.deterministic()
                    && !SubqueryExpression.hasSubquery(condition)
                    && condition.references().subsetOf(table.outputSet()))
            .toList());
  }
}
