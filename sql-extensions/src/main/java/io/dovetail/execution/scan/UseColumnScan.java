package io.dovetail.execution.scan;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.log.TableRef;
import io.dovetail.log.TableState;
import io.dovetail.log.Transaction;
import io.dovetail.plan.ColumnScan;
import io.dovetail.runtime.OtherExtensions;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.ReadErrors;
import io.dovetail.table.Settings;
import io.dovetail.table.TableCapabilities;
import io.dovetail.table.TableOperation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.files.TahoeLogFileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * Reads column tables with our scan. It runs after other extensions' optimizer rules, which may
 * authorize the read, and before Delta prepares its own scan. It fixes one snapshot of each table
 * for the whole query.
 */
public final class UseColumnScan extends Rule<LogicalPlan> {
  /** Delta skips files by their statistics without opening them, which pays when there are many. */
  private static final int MAX_FOREIGN_FILES = 64;

  private static final long MAX_SNAPSHOT_AGE_MILLIS = 50;

  private final SparkSession spark;

  public UseColumnScan(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof Subquery || isPlannedAgainByDelta(plan)) {
      return plan;
    }
    List<LogicalRelation> relations =
        Plans.findAll(plan, LogicalRelation.class).stream()
            .filter(relation -> findFileIndex(relation).isPresent())
            .toList();
    if (relations.isEmpty()
        || !Settings.of(spark).columnScan()
        || needsFileDetails(plan, relations)) {
      return plan;
    }
    OtherExtensions.applyLateRules(spark, plan);
    Map<Object, Optional<TableState>> states = new HashMap<>();
    return Plans.rewriteAll(
        plan,
        node -> {
          if (!(node instanceof LogicalRelation relation)) {
            return node;
          }
          return findFileIndex(relation)
              .flatMap(index ->
                  states.computeIfAbsent(
                      List.of(index.path(), index.versionToUse()), key -> loadState(index)))
              .filter(
                  state -> PrunedTypes.hasSameColumns(relation.schema(), state.table().schema()))
              .<LogicalPlan>map(state ->
                  new ColumnScan(
                      state, Scala.<Attribute>seq(list(relation.output())), Scala.none()))
              .orElse(node);
        });
  }

  private static boolean isPlannedAgainByDelta(LogicalPlan plan) {
    return plan instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof DeltaTableV2;
  }

  private Optional<TahoeLogFileIndex> findFileIndex(LogicalRelation relation) {
    return !relation.isStreaming()
            && relation.relation() instanceof HadoopFsRelation files
            && files.location() instanceof TahoeLogFileIndex index
            && TableCapabilities.supportsOperation(
                spark, index.snapshotAtAnalysis(), TableOperation.READ)
        ? Optional.of(index)
        : Optional.empty();
  }

  /** Only Spark's file scan has {@code _metadata} and {@code input_file_name()}. */
  private static boolean needsFileDetails(LogicalPlan plan, List<LogicalRelation> relations) {
    return relations.stream()
            .anyMatch(relation ->
                relation.output().exists(column -> MetadataAttribute.isValid(column.metadata())))
        || Plans.findAll(plan, LogicalPlan.class).stream()
            .flatMap(node -> list(node.expressions()).stream())
            .anyMatch(Expressions::readsFileDetails);
  }

  private Optional<TableState> loadState(TahoeLogFileIndex index) {
    Snapshot snapshot = resolveSnapshot(index);
    if (!TableCapabilities.supportsOperation(spark, snapshot, TableOperation.READ)) {
      return Optional.empty();
    }
    // Another writer's files may be in an encoding that only Spark's slower reader knows.
    SQLConf conf = spark.sessionState().conf();
    int maxForeignFiles =
        conf.parquetVectorizedReaderEnabled() && conf.parquetVectorizedReaderNestedColumnEnabled()
            ? MAX_FOREIGN_FILES
            : 0;
    return TableState.parseIfValid(
            spark, TableRef.of(index.deltaLog(), index.catalogTableOpt()), snapshot)
        .filter(state -> state.files().all().filter(DataFile::isForeign).count() <= maxForeignFiles)
        .map(state -> state.withTolerance(ReadErrors.Tolerance.of(conf)));
  }

  /** Inside a transaction, the snapshot that it has fixed; a read of its own table is recorded. */
  private static Snapshot resolveSnapshot(TahoeLogFileIndex index) {
    Option<OptimisticTransaction> active = OptimisticTransaction.getActive();
    if (active.isEmpty() || index.isTimeTravelQuery()) {
      return index.isTimeTravelQuery() ? index.getSnapshot() : getLatestSnapshot(index);
    }
    OptimisticTransaction transaction = active.get();
    if (transaction.deltaLog().isSameLogAs(index.deltaLog())) {
      Transaction.recordWholeRead(transaction);
    }
    return transaction.getDeltaScanGenerator(index).snapshotToScan();
  }

  /** Analysis has just asked the file system for the newest version, as a rule. Once is enough. */
  private static Snapshot getLatestSnapshot(TahoeLogFileIndex index) {
    Optional<Object> analysisStart =
        Scala.optional(QueryPlanningTracker.get())
            .flatMap(
                tracker -> Scala.optional(tracker.phases().get(QueryPlanningTracker.ANALYSIS())))
            .map(analysis -> analysis.startTimeMs())
            .filter(start -> System.currentTimeMillis() - start < MAX_SNAPSHOT_AGE_MILLIS)
            .map(start -> (Object) start);
    return index
        .deltaLog()
        .update(
            /* stalenessAcceptable= */ false, Scala.option(analysisStart), index.catalogTableOpt());
  }
}
