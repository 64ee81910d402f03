package io.dovetail.execution.command;

import io.dovetail.compat.CommandExec;
import io.dovetail.compat.Scala;
import io.dovetail.execution.write.Compactor;
import io.dovetail.execution.write.Unpartitioner;
import io.dovetail.log.TableRef;
import io.dovetail.runtime.SessionCopy;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.Settings;
import io.dovetail.table.TableCapabilities;
import io.dovetail.table.TableErrors;
import io.dovetail.table.TableOperation;
import io.dovetail.table.TableOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.commands.OptimizeTableCommand;
import org.apache.spark.sql.delta.commands.optimize.OptimizeStats;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** OPTIMIZE on a column table: compaction of all that is not in its best form. */
public final class OptimizeExec extends CommandExec {
  /** What is written again. Only OPTIMIZE FULL takes all files, and with them any partitions. */
  public enum Scope {
    SELECTED_FILES,
    ALL_FILES,
    ALL_FILES_AND_PARTITIONS
  }

  private final transient TableRef table;
  private final Scope scope;
  private final Seq<Attribute> output;

  public OptimizeExec(TableRef table, Scope scope, Seq<Attribute> output) {
    this.table = table;
    this.scope = scope;
    this.output = output;
  }

  /** Empty if the command is for Delta to run. */
  static Optional<SparkPlan> of(SparkSession spark, OptimizeTableCommand command) {
    if (!(command.child() instanceof ResolvedTable resolved
            && resolved.table() instanceof DeltaTableV2 delta)
        || !delta.tableExists()) {
      return Optional.empty();
    }
    TableOptions.storedIn(delta.initialSnapshot().metadata())
        .checkWritable(resolved.identifier().name());
    Snapshot snapshot = delta.initialSnapshot();
    boolean unpartitions =
        command.optimizeContext().isFull()
            && ColumnTable.isColumnTable(snapshot.metadata())
            && snapshot.metadata().partitionColumns().nonEmpty();
    if (!unpartitions
        && !TableCapabilities.supportsOperation(spark, snapshot, TableOperation.WRITE)) {
      return Optional.empty();
    }
    if (command.zOrderBy().nonEmpty() || command.userPartitionPredicates().nonEmpty()) {
      throw TableErrors.clauseRefused("OPTIMIZE with ZORDER BY or WHERE");
    }
    Scope files = command.optimizeContext().isFull() ? Scope.ALL_FILES : Scope.SELECTED_FILES;
    return Optional.of(
        new OptimizeExec(
            TableRef.of(delta.deltaLog(), delta.catalogTable()),
            unpartitions ? Scope.ALL_FILES_AND_PARTITIONS : files,
            command.output()));
  }

  @Override
  public List<Object> args() {
    return List.of(table, scope, output);
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  protected List<InternalRow> run() {
    OptimizeStats stats = Scala.withDefaults(OptimizeStats.class);
    String maxFileSize =
        session()
            .sessionState()
            .conf()
            .settings()
            .get(DeltaSQLConf.DELTA_OPTIMIZE_MAX_FILE_SIZE().key());
    List<Action> actions =
        SessionCopy.withSettings(
            session(),
            maxFileSize == null ? Map.of() : Map.of(Settings.TARGET_FILE_SIZE, maxFileSize),
            this::rewriteFiles);
    for (Action action : actions) {
      (action instanceof AddFile ? stats.addedFilesSizeStats() : stats.removedFilesSizeStats())
          .merge(Scala.<FileAction>seq((FileAction) action));
    }
    stats.endTimeMs_$eq(System.currentTimeMillis());
    Row result = RowFactory.create(table.log().dataPath().toString(), stats.toOptimizeMetrics());
    return List.of(
        (InternalRow) CatalystTypeConverters.createToCatalystConverter(schema()).apply(result));
  }

  private List<Action> rewriteFiles(SparkSession spark) {
    return switch (scope) {
      case SELECTED_FILES -> new Compactor(spark, table).compact(Compactor.Trigger.OPTIMIZE);
      case ALL_FILES -> new Compactor(spark, table).compact(Compactor.Trigger.OPTIMIZE_FULL);
      case ALL_FILES_AND_PARTITIONS -> new Unpartitioner(spark, table).run();
    };
  }
}
