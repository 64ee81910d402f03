package io.dovetail.execution.command;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.analysis.InsertSource;
import io.dovetail.compat.Scala;
import io.dovetail.execution.write.BucketWriter;
import io.dovetail.execution.write.History;
import io.dovetail.execution.write.KeyRules;
import io.dovetail.execution.write.QueryEvents;
import io.dovetail.log.Cancellation;
import io.dovetail.log.CommitInterceptor;
import io.dovetail.log.ConditionalLogStore;
import io.dovetail.log.DeltaActions;
import io.dovetail.log.ReplayToken;
import io.dovetail.log.TableRef;
import io.dovetail.log.TableState;
import io.dovetail.parquet.Codecs;
import io.dovetail.plan.Write;
import io.dovetail.runtime.Metrics;
import io.dovetail.storage.Storage;
import io.dovetail.table.DovetailException;
import io.dovetail.table.Settings;
import io.dovetail.table.TableCapabilities;
import io.dovetail.table.TableErrors;
import io.dovetail.table.TableOperation;
import io.dovetail.write.DataFileNames;
import io.dovetail.write.WriteResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;

/** Runs Delta's CREATE or REPLACE TABLE, and adds a query's rows to that same commit. */
final class TableCreator {
  private final SparkSession spark;
  private final LogicalPlan definition;
  private final LogicalPlan query;
  private final Optional<ReplayToken> token;

  TableCreator(
      SparkSession spark, LogicalPlan definition, LogicalPlan query, Optional<ReplayToken> token) {
    this.spark = spark;
    this.definition = definition;
    this.query = query;
    this.token = token;
  }

  void run() {
    try {
      new AddRows(definition).runIntercepted(() -> execute(definition));
    } catch (LocationInUseException inUse) {
      replaceAt(inUse.directory, definition);
    }
  }

  /** CREATE OR REPLACE takes over a table that it finds at a given location, as Delta's does. */
  private void replaceAt(String directory, LogicalPlan statement) {
    if (!(statement instanceof ReplaceTable replace)) {
      throw TableErrors.locationTaken(directory);
    }
    boolean hasLocation = replace.tableSpec().location().isDefined();
    if (!hasLocation && !isPath(replace.name())) {
      throw TableErrors.locationTaken(directory);
    }
    LogicalPlan atPath =
        new ReplaceTable(
            new UnresolvedIdentifier(seq("delta", directory), /* allowTemp= */ false),
            replace.columns(),
            replace.partitioning(),
            replace.tableSpec(),
            /* orCreate= */ false);
    new AddRows(atPath).runIntercepted(() -> execute(atPath));
    if (!isPath(replace.name())) {
      // The definitions now agree, so this only enters the name in the catalog.
      execute(statement);
    }
  }

  private static boolean isPath(LogicalPlan name) {
    return name instanceof UnresolvedIdentifier id && id.nameParts().last().contains("/");
  }

  private LogicalPlan execute(LogicalPlan statement) {
    try {
      return spark
          .sessionState()
          .executePlan(statement, CommandExecutionMode.ALL())
          .commandExecuted();
    } catch (AlreadyAppliedException replay) {
      return statement;
    }
  }

  /** The table has seen the statement's token, so nothing is committed. */
  private static final class AlreadyAppliedException extends RuntimeException {}

  /**
   * The directory holds a table that the catalog does not know. Delta would only compare the two
   * definitions, and make no commit to add the rows to.
   */
  private static final class LocationInUseException extends RuntimeException {
    private final String directory;

    LocationInUseException(String directory) {
      this.directory = directory;
    }
  }

  private final class AddRows extends CommitInterceptor {
    private final LogicalPlan statement;

    AddRows(LogicalPlan statement) {
      this.statement = statement;
    }

    @Override
    protected boolean shouldIntercept(OptimisticTransaction transaction) {
      boolean mayCreate = !(statement instanceof ReplaceTable replace) || replace.orCreate();
      if (mayCreate && transaction.readVersion() >= 0 && transaction.catalogTable().isEmpty()) {
        throw new LocationInUseException(transaction.deltaLog().dataPath().toString());
      }
      return true;
    }

    @Override
    protected boolean isWrittenByDovetail(Metadata table) {
      return true;
    }

    @Override
    protected Commit intercept(OptimisticTransaction transaction, Commit commit) {
      List<Action> actions = new ArrayList<>(commit.actions());
      token.ifPresent(batch -> {
        if (transaction.readVersion() >= 0
            && transaction.txnVersion(batch.appId()) >= batch.version()) {
          throw new AlreadyAppliedException();
        }
        transaction.updateSetTransaction(
            batch.appId(), batch.version(), Scala.some(System.currentTimeMillis()));
      });
      try {
        actions.addAll(
            Cancellation.runStatement(
                spark.sparkContext(),
                getTableName(transaction),
                cancellation -> DovetailException.unwrapping(() -> writeFiles(transaction))));
      } catch (Exception failure) {
        if (transaction.readVersion() < 0) {
          removeOwnFiles(transaction, failure);
        }
        throw failure;
      }
      return new Commit(actions, DeltaActions.asSelect(commit.operation()));
    }

    /**
     * Delta refuses to create a table in a directory that has files in it. Another statement may be
     * creating one there right now, but under another id.
     */
    private void removeOwnFiles(OptimisticTransaction transaction, Exception failure) {
      try {
        DataFileNames.deleteAllOf(
            transaction.metadata().id(), Storage.of(spark, transaction.deltaLog()));
      } catch (IOException e) {
        failure.addSuppressed(e);
      }
    }

    /**
     * The files of Delta's writer cannot be told from another's, so the key is checked before there
     * are any.
     */
    private Dataset<Row> checkKeysBeforeWrite(LogicalPlan distinct) {
      QueryExecution check =
          spark.sessionState().executePlan(distinct, CommandExecutionMode.SKIP());
      RDD<InternalRow> checked = check.toRdd();
      QueryEvents.runJob(check, checked::count);
      return spark.internalCreateDataFrame(checked, distinct.schema(), /* isStreaming= */ false);
    }

    private String getTableName(OptimisticTransaction transaction) {
      return definition.children().head() instanceof UnresolvedIdentifier id
          ? id.nameParts().last()
          : transaction.deltaLog().dataPath().toString();
    }

    private List<? extends Action> writeFiles(OptimisticTransaction transaction) {
      ConditionalLogStore.checkAtomicCommit(transaction.deltaLog());
      Metadata metadata = transaction.metadata();
      TableRef ref =
          new TableRef(
              getTableName(transaction), transaction.deltaLog(), transaction.catalogTable());
      TableState state = TableState.empty(spark, ref, transaction.snapshot(), metadata);
      InsertSource.Shaped shaped =
          new InsertSource(
                  state.table(), Write.Kind.INSERT, List.of(), InsertSource.Matching.BY_POSITION)
              .shape(query, Optional.empty());
      if (TableCapabilities.getUnsupportedReason(
              spark, transaction.protocol(), metadata, TableOperation.WRITE)
          .isPresent()) {
        Dataset<Row> rows =
            state.table().hasKey()
                ? checkKeysBeforeWrite(
                    new KeyRules(state.table(), shaped.write()).deduplicateRows(shaped.rows()))
                : org.apache.spark.sql.classic.Dataset.ofRows(spark, shaped.rows());
        Map<String, String> options =
            Map.of(
                DeltaOptions.COMPRESSION(),
                Codecs.parseCodec(Settings.of(spark).getCompression(state.table())).name());
        return list(
            transaction.writeFiles(
                rows,
                Scala.some(new DeltaOptions(Scala.map(options), spark.sessionState().conf()))));
      }
      WriteResult changes =
          new BucketWriter(spark, shaped.write(), shaped.rows()).writeFiles(state);
      transaction.registerSQLMetrics(
          spark, Metrics.of(History.of(Write.Kind.INSERT, changes).metrics()));
      return changes.toDataChangeActions(state);
    }
  }
}
