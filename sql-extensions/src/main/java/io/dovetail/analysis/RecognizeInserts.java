package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import com.google.common.collect.Maps;
import io.dovetail.analysis.InsertSource.Matching;
import io.dovetail.compat.Expressions;
import io.dovetail.compat.Scala;
import io.dovetail.log.ReplayToken;
import io.dovetail.plan.Markers;
import io.dovetail.plan.PendingWrite;
import io.dovetail.plan.Write.Kind;
import io.dovetail.plan.WriteTarget;
import io.dovetail.shim.PlanShims;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.SettingRegistry;
import io.dovetail.table.TableOperation;
import io.dovetail.table.TableOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.PlanWithUnresolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Takes over PUT, and every way to append to or overwrite a column table. */
public final class RecognizeInserts extends Rule<LogicalPlan> {
  private final SparkSession spark;
  private final Tables tables;

  public RecognizeInserts(SparkSession spark) {
    this.spark = spark;
    this.tables = new Tables(spark);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan.containsPattern(TreePattern.COMMAND())
        || plan.exists(InsertIntoStatement.class::isInstance))) {
      return plan;
    }
    return plan.resolveOperatorsDown(Scala.rewrite(node -> recognize(node).orElse(node)));
  }

  private Optional<LogicalPlan> recognize(LogicalPlan node) {
    if (node.getTagValue(Markers.STANDARD).isDefined()) {
      return Optional.empty();
    }
    if (node instanceof InsertIntoStatement insert) {
      return fromSql(insert);
    }
    if (node instanceof AppendData append) {
      return fromDataFrame(append, Scala.map(append.writeOptions()), Kind.INSERT);
    }
    if (node instanceof OverwriteByExpression overwrite
        && overwrite.deleteExpr().equals(Expressions.TRUE)) {
      return fromDataFrame(overwrite, Scala.map(overwrite.writeOptions()), Kind.OVERWRITE);
    }
    return Optional.empty();
  }

  private Optional<LogicalPlan> fromSql(InsertIntoStatement insert) {
    LogicalPlan relation = tables.resolve(withPutPrivileges(insert.table()));
    CaseInsensitiveStringMap options = optionsOf(insert.table(), relation);
    boolean put = options.containsKey(Markers.PUT);
    Optional<WriteTarget> target = tables.findWritableTarget(relation);
    if (put && target.isEmpty() && !(relation instanceof UnresolvedRelation)) {
      throw WriteErrors.notDelta("PUT INTO", Names.ofTarget(insert.table()));
    }
    if (put && insert.partitionSpec().nonEmpty()) {
      throw WriteErrors.partitionInPut();
    }
    if (target.isEmpty()) {
      return Optional.empty();
    }
    ColumnTable table = target.get().table();
    boolean events = options.containsKey(Markers.EVENTS);
    boolean appendsEvents = events && !table.hasKey();
    Kind kind =
        put && !appendsEvents ? Kind.PUT : insert.overwrite() ? Kind.OVERWRITE : Kind.INSERT;
    if (!put
        && (insert.partitionSpec().nonEmpty()
            || PlanShims.hasReplaceClause(insert)
            || !isOurs(insert, target.get(), kind, options))) {
      return Optional.empty();
    }
    if (put) {
      checkPutOptions(options);
    }
    if (events && table.hasKey()) {
      tables.checkPrivileges(target.get(), getEventPrivileges(insert.query()));
    } else if (put
        && !events
        && !(insert.table() instanceof UnresolvedRelation
            && relation.exists(DataSourceV2Relation.class::isInstance))) {
      tables.checkPrivileges(target.get(), TableWritePrivilege.INSERT, TableWritePrivilege.UPDATE);
    }
    Matching matching =
        events ? Matching.EVENTS : insert.byName() ? Matching.BY_NAME : Matching.BY_POSITION;
    InsertSource source = new InsertSource(table, kind, list(insert.userSpecifiedCols()), matching);
    return Optional.of(pending(insert, target.get(), source, options));
  }

  private Optional<LogicalPlan> fromDataFrame(
      V2WriteCommand write, Map<String, String> writeOptions, Kind kind) {
    CaseInsensitiveStringMap options = new CaseInsensitiveStringMap(writeOptions);
    Matching matching = write.isByName() ? Matching.BY_NAME : Matching.BY_POSITION;
    return tables
        .findWritableTarget(tables.resolve((LogicalPlan) write.table()))
        .filter(table -> isOurs((LogicalPlan) write, table, kind, options))
        .map(table ->
            pending(
                (LogicalPlan) write,
                table,
                new InsertSource(table.table(), kind, List.of(), matching),
                options));
  }

  /** What we leave to Delta has its keys checked at commit, by {@link GuardDeltaWrites}. */
  private boolean isOurs(
      LogicalPlan statement, WriteTarget target, Kind kind, CaseInsensitiveStringMap options) {
    if (!target.isColumnTable()
        || SettingRegistry.OPTIONS
            .getUnsupportedReason(
                Maps.filterKeys(options.asCaseSensitiveMap(), name -> !TableOptions.isKnown(name)),
                TableOperation.WRITE)
            .isPresent()) {
      return false;
    }
    boolean generatesKey =
        target.table().indexColumns().stream().anyMatch(target.table()::isGenerated);
    return target.getUnsupportedReason(spark, kind).isEmpty()
        || (kind == Kind.INSERT
            && target.table().hasKey()
            && !generatesKey
            && !canMergeSchema(statement, options));
  }

  private boolean canMergeSchema(LogicalPlan statement, CaseInsensitiveStringMap options) {
    return PlanShims.hasSchemaEvolution(statement)
        || new DeltaOptions(Scala.map(options.asCaseSensitiveMap()), conf()).canMergeSchema();
  }

  /**
   * Delta has no PUT to hand an option to. Like Delta, PUT ignores one that neither of us knows.
   */
  private static void checkPutOptions(CaseInsensitiveStringMap options) {
    SettingRegistry.OPTIONS
        .getUnsupportedReason(
            Maps.filterKeys(options.asCaseSensitiveMap(), SettingRegistry.OPTIONS::isClassified),
            TableOperation.WRITE)
        .ifPresent(reason -> {
          throw WriteErrors.unsupportedOption(reason);
        });
  }

  /**
   * Spark's parser takes a PUT for an INSERT. A stream's privileges depend on its table and rows.
   */
  private static LogicalPlan withPutPrivileges(LogicalPlan table) {
    return table instanceof UnresolvedRelation named
            && named.options().containsKey(Markers.PUT)
            && !named.options().containsKey(Markers.EVENTS)
        ? PlanShims.requirePrivileges(named, TableWritePrivilege.INSERT, TableWritePrivilege.UPDATE)
        : table;
  }

  private static TableWritePrivilege[] getEventPrivileges(LogicalPlan events) {
    return events.output().exists(column -> column.name().equalsIgnoreCase(InsertSource.EVENT_TYPE))
        ? new TableWritePrivilege[] {
          TableWritePrivilege.INSERT, TableWritePrivilege.UPDATE, TableWritePrivilege.DELETE
        }
        : new TableWritePrivilege[] {TableWritePrivilege.INSERT, TableWritePrivilege.UPDATE};
  }

  private static CaseInsensitiveStringMap optionsOf(LogicalPlan written, LogicalPlan resolved) {
    if (written instanceof UnresolvedRelation named) {
      return named.options();
    }
    if (written instanceof PlanWithUnresolvedIdentifier late
        && late.planBuilder().apply(seq("table"), seq()) instanceof UnresolvedRelation named) {
      return named.options();
    }
    return resolved instanceof DataSourceV2Relation relation
        ? relation.options()
        : CaseInsensitiveStringMap.empty();
  }

  private LogicalPlan pending(
      LogicalPlan statement,
      WriteTarget target,
      InsertSource source,
      CaseInsensitiveStringMap options) {
    if (source.kind() == Kind.PUT && !target.table().hasKey()) {
      throw WriteErrors.noKey("PUT INTO", target.table());
    }
    Map<String, String> given = options.asCaseSensitiveMap();
    Optional<LogicalPlan> evolving =
        Optional.of(statement)
            .filter(
                unused -> !options.containsKey(Markers.PUT) && canMergeSchema(statement, options));
    return new PendingWrite(
        statement.children().head(),
        new Insertion(
            spark,
            target.withOptions(given),
            source,
            ReplayToken.fromOptions(given, conf()),
            evolving));
  }
}
