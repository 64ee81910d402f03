package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.parquet.PhysicalSchema;
import io.dovetail.plan.WriteTarget;
import io.dovetail.table.ColumnTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.PlanWithUnresolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.files.TahoeLogFileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Looks up the table behind a name before the analyzer has come to it. */
final class Tables {
  private final SparkSession spark;

  Tables(SparkSession spark) {
    this.spark = spark;
  }

  /** The relation with its name resolved; unchanged if there is no such table. */
  LogicalPlan resolve(LogicalPlan relation) {
    Analyzer analyzer = spark.sessionState().analyzer();
    if (relation instanceof PlanWithUnresolvedIdentifier) {
      return analyzer.execute(relation);
    }
    if (relation instanceof SubqueryAlias alias && !alias.resolved()) {
      return alias.withNewChildren(seq(resolve(alias.child())));
    }
    return relation instanceof UnresolvedRelation
        ? analyzer.ResolveRelations().apply(relation)
        : relation;
  }

  /** The Delta table that a resolved relation is, whole and at its present version. */
  Optional<WriteTarget> target(LogicalPlan resolved) {
    return delta(resolved)
        .map(relation -> WriteTarget.of(relation, (DeltaTableV2) relation.table()));
  }

  /**
   * The same for the target of a write. Delta takes {@code path@v1} for the table itself in some
   * statements, so that is refused for a column table.
   */
  Optional<WriteTarget> findWritableTarget(LogicalPlan resolved) {
    if (stripAliases(resolved) instanceof DataSourceV2Relation relation
        && relation.table() instanceof DeltaTableV2 table
        && isTimeTravel(table)
        && ColumnTable.isColumnTable(table.deltaLog().unsafeVolatileSnapshot().metadata())) {
      throw WriteErrors.timeTravelTarget(table.name());
    }
    return target(resolved);
  }

  /** Asks the table's catalog for privileges that name resolution has not asked for. */
  void checkPrivileges(WriteTarget target, TableWritePrivilege... privileges) {
    DataSourceV2Relation relation = target.relation();
    try {
      if (relation.catalog().isDefined() && relation.identifier().isDefined()) {
        ((TableCatalog) relation.catalog().get())
            .loadTable(relation.identifier().get(), Set.of(privileges));
      } else if (target.ref().catalogTable().isDefined()) {
        // A temporary view has lost the catalog of its table, but not the table's full name.
        TableIdentifier name = target.ref().catalogTable().get().identifier();
        CatalogPlugin catalog =
            spark
                .sessionState()
                .catalogManager()
                .catalog(
                    Scala.optional(name.catalog()).orElse(CatalogManager.SESSION_CATALOG_NAME()));
        ((TableCatalog) catalog)
            .loadTable(
                Identifier.of(list(name.database().toList()).toArray(String[]::new), name.table()),
                Set.of(privileges));
      }
    } catch (NoSuchTableException e) {
      throw Scala.raise(e);
    }
  }

  private static boolean isTimeTravel(DeltaTableV2 table) {
    return table.timeTravelOpt().isDefined()
        || (table.catalogTable().isEmpty()
            && table.path().getName().contains("@")
            && !table.path().getName().equals(table.deltaLog().dataPath().getName()));
  }

  /** The column table of a name that is written as in SQL. */
  Optional<WriteTarget> columnTable(String name) {
    return target(resolve(Plans.relation(spark, name))).filter(WriteTarget::isColumnTable);
  }

  Optional<Path> location(LogicalPlan resolved) {
    return delta(resolved).map(relation -> ((DeltaTableV2) relation.table()).deltaLog().dataPath());
  }

  private Optional<DataSourceV2Relation> delta(LogicalPlan plan) {
    if (plan instanceof SubqueryAlias
        || (plan instanceof View view && view.isTempView())
        || (plan instanceof Project project && project.resolved() && keepsEveryColumn(project))) {
      return delta(plan.children().head());
    }
    if (plan instanceof LogicalRelation v1
        && v1.relation() instanceof HadoopFsRelation files
        && files.location() instanceof TahoeLogFileIndex index
        && !index.isTimeTravelQuery()
        && index.partitionFilters().isEmpty()) {
      DataSourceV2Relation current = relationOf(index);
      if (!PhysicalSchema.toStoredColumns(current.schema())
          .equals(PhysicalSchema.toStoredColumns(v1.relation().schema()))) {
        throw WriteErrors.staleView();
      }
      return Optional.of(current);
    }
    return plan instanceof DataSourceV2Relation relation
            && relation.table() instanceof DeltaTableV2 table
            && !isTimeTravel(table)
            && !table.hasPartitionFilters()
            && table.tableExists()
        ? Optional.of(relation)
        : Optional.empty();
  }

  private DataSourceV2Relation relationOf(TahoeLogFileIndex index) {
    DeltaTableV2 table =
        new DeltaTableV2(
            spark,
            index.path(),
            index.catalogTableOpt(),
            /* tableIdentifier= */ Scala.none(),
            /* timeTravelOpt= */ Scala.none(),
            index.deltaLog().options());
    return DataSourceV2Relation.create(table, Scala.none(), Scala.none());
  }

  /** As {@code SELECT *} does, and the projections that Spark puts around a view. */
  private static boolean keepsEveryColumn(Project project) {
    List<Attribute> input = Plans.output(project.child());
    List<NamedExpression> output = list(project.projectList());
    return input.size() == output.size()
        && IntStream.range(0, input.size())
            .allMatch(i ->
                output.get(i).name().equals(input.get(i).name())
                    && unwrap((Expression) output.get(i)).semanticEquals(input.get(i)));
  }

  private static Expression unwrap(Expression value) {
    boolean keepsValue =
        value instanceof Alias
            || (value instanceof Cast cast && cast.dataType().sameType(cast.child().dataType()))
            || (value instanceof StaticInvoke call
                && call.functionName().equals("readSidePadding"));
    return keepsValue ? unwrap(value.children().head()) : value;
  }

  private static LogicalPlan stripAliases(LogicalPlan plan) {
    return plan instanceof SubqueryAlias alias ? stripAliases(alias.child()) : plan;
  }
}
