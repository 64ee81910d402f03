package io.dovetail.execution.write;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.execution.write.BucketWriter.Written;
import io.dovetail.log.TableState;
import io.dovetail.plan.ColumnScan;
import io.dovetail.plan.DeduplicateSorted;
import io.dovetail.plan.Fail;
import io.dovetail.plan.Merge;
import io.dovetail.plan.Merge.Clause;
import io.dovetail.plan.Stored;
import io.dovetail.storage.Address;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DataErrors;
import io.dovetail.table.DovetailException;
import io.dovetail.write.ChangeRows;
import io.dovetail.write.ChangeRows.OnKey;
import io.dovetail.write.RowOperation;
import io.dovetail.write.WriteResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BitwiseNot;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaErrors;
import org.apache.spark.sql.delta.metric.IncrementMetric;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Writes the files of a MERGE. An upsert by key is PUT's job. Any other joins its source to the
 * stored rows, and each joined row then deletes an address, writes a row, or does both.
 */
final class MergeExecutor {

  private final SparkSession spark;
  private final TableState state;
  private final ColumnTable table;
  private final Merge merge;
  private final LogicalPlan source;
  private final List<Expression> checks;

  private final Attribute address = Address.newColumn();
  private final Alias inSource = Expressions.named("in_source", Expressions.TRUE);

  /** All clauses. A joined row is given the position of the one that applies to it. */
  private final List<Clause> clauses;

  private final SQLMetric sourceRows;
  private final SQLMetric updatedWithoutSource;
  private final SQLMetric deletedWithoutSource;

  MergeExecutor(SparkSession spark, TableState state, Merge merge, LogicalPlan source) {
    this.spark = spark;
    this.state = state;
    this.table = state.table();
    this.merge = merge;
    this.source = source;
    this.checks =
        new TableConstraints(spark, table, state.metadata())
            .buildChecks(table.allColumns(), table.allColumns());
    this.clauses =
        Stream.of(merge.matched(), merge.notMatched(), merge.notMatchedBySource())
            .flatMap(List::stream)
            .toList();
    this.sourceRows = SQLMetrics.createMetric(spark.sparkContext(), "source rows");
    this.updatedWithoutSource = SQLMetrics.createMetric(spark.sparkContext(), "rows updated");
    this.deletedWithoutSource = SQLMetrics.createMetric(spark.sparkContext(), "rows deleted");
  }

  Written run() {
    // An upsert that meets a repeated key starts again, after it has reported its observation.
    boolean probes = UpsertPlanner.canProbe(spark, state) && !QueryEvents.isObserved(source);
    return merge.upsert().filter(any -> probes).flatMap(this::tryUpsert).orElseGet(this::runJoin);
  }

  /** Empty if a key may repeat. Whether that is an error, and which, depends on the stored keys. */
  private Optional<Written> tryUpsert(Merge.Upsert upsert) {
    LogicalPlan rows =
        BucketJob.clusterByBucket(
            table, Plans.project(aliasColumns(guardTrimmedKeys(upsert)), source), List.of());
    try {
      WriteResult changes =
          BucketJob.ofRows(table, rows, Optional.empty(), OnKey.REPLACE, checks).run(spark, state);

      return Optional.of(
          new Written(
              changes,
              History.ofMerge(merge.operation(), changes, History.MergeCounts.ofUpsert(changes))));
    } catch (DovetailException e) {
      if (DataErrors.isDuplicateKey(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /**
   * A key that storing trims may equal one that ON has not matched, so it counts as a repeat. In a
   * filter, Spark would move this check down to rows that the source leaves out.
   */
  private List<Expression> guardTrimmedKeys(Merge.Upsert upsert) {
    String name = table.name();
    List<Expression> row = new ArrayList<>(upsert.row());
    List<Expression> key = ColumnTable.pick(row, table.key());
    upsert
        .trimsKey()
        .map(trims ->
            Fail.when(
                trims,
                table.select(table.key()),
                key,
                shown -> DataErrors.duplicateKey(name, shown)))
        .ifPresent(kept ->
            row.set(
                table.key().get(0),
                new If(kept, key.get(0), Expressions.nullOf(key.get(0).dataType()))));
    return row;
  }

  private Written runJoin() {
    OnKey onKey =
        table.hasKey() && mayWriteNewKeys()
            ? UpsertPlanner.chooseKeyCheck(spark, state)
            : OnKey.IGNORE;
    ChangePairs pairs = planPairs(selectClause(buildJoin()));
    WriteResult changes;
    try {
      changes =
          new BucketJob(checkSingleMatch(pairs), new ChangeRows(pairs.getLayout(), onKey, checks))
              .run(spark, state);
    } catch (DovetailException e) {
      throw DataErrors.isConflictingMatches(e)
          ? Scala.raise(DeltaErrors.multipleSourceRowMatchingTargetRowInMergeException(spark))
          : e;
    }

    History.MergeCounts counts =
        new History.MergeCounts(
            sourceRows.value(), updatedWithoutSource.value(), deletedWithoutSource.value());
    return new Written(changes, History.ofMerge(merge.operation(), changes, counts));
  }

  private boolean mayWriteNewKeys() {
    return clauses.stream()
        .filter(clause -> !clause.deletes())
        .anyMatch(clause ->
            table.key().stream()
                .anyMatch(i -> !Stored.keeps(clause.row().get(i), merge.stored().get(i))));
  }

  private LogicalPlan buildJoin() {
    LogicalPlan counted = new Filter(new IncrementMetric(Expressions.TRUE, sourceRows), source);
    return Plans.join(
        Plans.extend(counted, List.of(inSource)),
        new ColumnScan(state, seq(merge.stored()), Scala.some(address)),
        merge.notMatched().isEmpty()
            ? (merge.notMatchedBySource().isEmpty() ? "inner" : "right")
            : (merge.notMatchedBySource().isEmpty() ? "left" : "full"),
        merge.on());
  }

  /** Adds the position of the clause that applies, and drops the rows that cannot matter. */
  private LogicalPlan selectClause(LogicalPlan joined) {
    Expression hasSource = new IsNotNull(inSource.toAttribute().withNullability(true));
    int firstInsert = merge.matched().size();
    Alias chosen =
        Expressions.named(
            "clause",
            new If(
                new IsNull(address),
                buildClauseSelector(merge.notMatched(), firstInsert),
                new If(
                    hasSource,
                    buildClauseSelector(merge.matched(), 0),
                    buildClauseSelector(
                        merge.notMatchedBySource(), getFirstNotMatchedBySource()))));
    Expression applies = new IsNotNull(chosen.toAttribute());
    // A second match is an error even if no clause applies to it.
    return new Filter(
        merge.allowsSeveralMatches()
            ? applies
            : new Or(applies, new And(hasSource, new IsNotNull(address))),
        Plans.extend(joined, List.of(chosen)));
  }

  private int getFirstNotMatchedBySource() {
    return clauses.size() - merge.notMatchedBySource().size();
  }

  private static Expression buildClauseSelector(List<Clause> candidates, int offset) {
    return Expressions.caseWhen(
        candidates.stream().map(Clause::condition).toList(),
        IntStream.range(offset, offset + candidates.size()).mapToObj(Expressions::literal).toList(),
        DataTypes.IntegerType);
  }

  /** The stored row of a pair has no operation if it stays. */
  private ChangePairs planPairs(LogicalPlan decided) {
    Attribute chosen = decided.output().last();
    List<Expression> fields = new ArrayList<>();
    for (int column : table.allColumns()) {
      DataType type = merge.stored().get(column).dataType();
      fields.add(
          selectByClause(
              chosen,
              type,
              i ->
                  clauses.get(i).deletes()
                      ? Expressions.nullOf(type)
                      : clauses.get(i).row().get(column)));
    }
    Alias oldOperation =
        Expressions.named(
            "old_operation", selectByClause(chosen, DataTypes.IntegerType, this::getOldOperation));
    Alias newOperation =
        Expressions.named(
            "new_operation", selectByClause(chosen, DataTypes.IntegerType, this::getNewOperation));
    Alias newRowId =
        Expressions.named("new_row_id", new BitwiseNot(new MonotonicallyIncreasingID()));
    List<NamedExpression> columns = new ArrayList<>(aliasColumns(fields));
    columns.addAll(List.of(address, oldOperation, newOperation, newRowId));
    return new ChangePairs(
        table,
        Plans.project(columns, decided),
        address,
        oldOperation.toAttribute(),
        newOperation.toAttribute(),
        newRowId.toAttribute());
  }

  private Expression selectByClause(
      Attribute chosen, DataType type, IntFunction<Expression> value) {
    return Expressions.caseWhen(
        IntStream.range(0, clauses.size())
            .mapToObj(i -> new EqualTo(chosen, Expressions.literal(i)))
            .toList(),
        IntStream.range(0, clauses.size()).mapToObj(value).toList(),
        type);
  }

  /** A row that is inserted has no address, and so no deletion. */
  private Expression getOldOperation(int clause) {
    Expression delete = RowOperation.DELETE_BY_ADDRESS.toLiteral();
    return clause < getFirstNotMatchedBySource()
        ? delete
        : new IncrementMetric(
            delete, clauses.get(clause).deletes() ? deletedWithoutSource : updatedWithoutSource);
  }

  private Expression getNewOperation(int clause) {
    boolean inserts = clause >= merge.matched().size() && clause < getFirstNotMatchedBySource();
    return clauses.get(clause).deletes()
        ? Expressions.nullOf(DataTypes.IntegerType)
        : (inserts ? RowOperation.INSERT : RowOperation.UPDATE).toLiteral();
  }

  /** The changes, which fail if a stored row has more matches than the statement allows. */
  private LogicalPlan checkSingleMatch(ChangePairs pairs) {
    LogicalPlan arranged = pairs.planChanges();
    if (merge.allowsSeveralMatches()) {
      return arranged;
    }
    int rowId = pairs.getRowIdOrdinal();
    String name = table.name();
    DeduplicateSorted.Rule once =
        new DeduplicateSorted.Rule(
            List.of(rowId),
            List.of(),
            DeduplicateSorted.Rule.NO_ORDER,
            List.of(),
            row -> DataErrors.conflictingMatches(name, "at address " + row.getLong(rowId)));
    return new Filter(
        new IsNotNull(arranged.output().apply(pairs.getOperationOrdinal())),
        new DeduplicateSorted(arranged, once));
  }

  private List<Alias> aliasColumns(List<Expression> values) {
    String[] names = table.schema().fieldNames();
    return IntStream.range(0, values.size())
        .mapToObj(i -> Expressions.named(names[i], values.get(i)))
        .toList();
  }
}
