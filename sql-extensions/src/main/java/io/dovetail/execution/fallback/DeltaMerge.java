package io.dovetail.execution.fallback;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.execution.write.KeyRules;
import io.dovetail.execution.write.QueryEvents;
import io.dovetail.execution.write.StandardStatements;
import io.dovetail.execution.write.WriteSummary;
import io.dovetail.log.ReplayToken;
import io.dovetail.parquet.Codecs;
import io.dovetail.plan.ClusterAndSort;
import io.dovetail.plan.DeduplicateSorted;
import io.dovetail.plan.Fingerprint;
import io.dovetail.plan.TargetRows;
import io.dovetail.plan.Write;
import io.dovetail.plan.WriteRows;
import io.dovetail.plan.WriteTarget;
import io.dovetail.runtime.SessionCopy;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DataErrors;
import io.dovetail.table.DovetailException;
import io.dovetail.table.KeyType;
import io.dovetail.table.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.DeleteAction;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.InsertAction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaUnsupportedOperationException;
import org.apache.spark.sql.delta.metric.IncrementMetric;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** Runs one attempt of a write as Delta's MERGE. */
public final class DeltaMerge {
  private static final String MULTIPLE_MATCHES =
      "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE";

  private final SparkSession spark;
  private final WriteRows statement;
  private final WriteTarget target;
  private final ColumnTable table;
  private final Write write;
  private final LogicalPlan query;
  private final LogicalPlan into;

  /** Rows that MERGE counts as inserted, though they replace several with their key. */
  private final SQLMetric reinserted;

  public DeltaMerge(SparkSession spark, WriteRows statement) {
    this.spark = spark;
    this.statement = statement;
    this.target = statement.target();
    this.table = target.table();
    this.write = statement.write();
    this.query =
        write.matchesByKey() ? completeObservations(spark, statement.query()) : statement.query();
    this.into = target.relation().newInstance();
    this.reinserted = SQLMetrics.createMetric(spark.sparkContext(), "rows inserted again");
  }

  /** Spark would complete an observation empty when MERGE checkpoints its source lazily. */
  private static LogicalPlan completeObservations(SparkSession spark, LogicalPlan source) {
    return QueryEvents.isObserved(source)
        ? org.apache.spark.sql.classic.Dataset.ofRows(spark, source)
            .localCheckpoint(/* eager= */ true)
            .logicalPlan()
        : source;
  }

  public WriteSummary runAttempt(Optional<ReplayToken> token) {
    // Otherwise a commit whose reply was lost looks like a concurrent writer's, and the statement
    // runs twice.
    return SessionCopy.withSettings(
        spark,
        Map.of("spark.databricks.delta.commit.idempotencyCheck.enabled", "true"),
        session -> runInSession(session, token));
  }

  private WriteSummary runInSession(SparkSession session, Optional<ReplayToken> token) {
    SQLConf conf = session.sessionState().conf();
    // Delta cannot resolve a padded CHAR column in a MERGE condition. Stored values are padded
    // already.
    conf.setConfString(SQLConf.READ_SIDE_CHAR_PADDING().key(), "false");
    token.ifPresent(batch -> batch.putInto(conf));
    conf.setConfString(
        SQLConf.PARQUET_COMPRESSION().key(),
        Codecs.parseCodec(Settings.of(spark).getCompression(table)).name());
    if (write.kind() == Write.Kind.UPDATE || write.kind() == Write.Kind.DELETE) {
      conf.setConf(
          DeltaSQLConf.MERGE_USE_PERSISTENT_DELETION_VECTORS(),
          conf.getConf(
              write.kind() == Write.Kind.DELETE
                  ? DeltaSQLConf.DELETE_USE_PERSISTENT_DELETION_VECTORS()
                  : DeltaSQLConf.UPDATE_USE_PERSISTENT_DELETION_VECTORS()));
    }
    Supplier<List<Row>> merge =
        () ->
            write
                .merge()
                .map(given -> executeMerge(session, StandardStatements.buildWrite(statement)))
                .or(() -> tryDirectMerge(session))
                .orElseGet(() ->
                    executeMerge(
                        session, write.matchesByKey() ? buildMergeByKey() : buildMergeByValues()));
    List<Row> result =
        mayRepeatKey() ? GuardDeltaWrites.runWithKeyCheck(table, merge) : merge.get();
    if (result.isEmpty()) {
      return WriteSummary.EMPTY;
    }
    ToLongFunction<String> count = name -> result.get(0).<Long>getAs(name);
    return new WriteSummary(
        count.applyAsLong("num_updated_rows"),
        count.applyAsLong("num_deleted_rows"),
        count.applyAsLong("num_inserted_rows") - reinserted.value(),
        Optional.empty(),
        Map.of());
  }

  private boolean mayRepeatKey() {
    return table.hasKey()
        && switch (write.kind()) {
          case PUT, DELETE -> false;
          // Delta computes a generated column again when one of its inputs is assigned.
          case UPDATE ->
              write.assignsAny(table.key()) || table.key().stream().anyMatch(table::isGenerated);
          case INSERT, OVERWRITE, MERGE -> true;
        };
  }

  private static List<Row> executeMerge(SparkSession session, LogicalPlan merge) {
    return DovetailException.unwrapping(
        () -> org.apache.spark.sql.classic.Dataset.ofRows(session, merge).collectAsList());
  }

  /**
   * Runs the MERGE that a user would write. Empty if there is none, or if it met rows that it
   * cannot handle and so changed nothing.
   */
  private Optional<List<Row>> tryDirectMerge(SparkSession session) {
    try {
      if (write.kind() == Write.Kind.PUT
          && table.sequence().isEmpty()
          && write.field(Write.Extra.DELETES).isEmpty()) {
        session.conf().set(DeltaSQLConf.DELTA_HISTORY_METRICS_ENABLED().key(), "true");
        return Optional.of(
            new DuplicateMatchGuard().runIntercepted(() -> executeMerge(session, buildUpsert())));
      }
      return write.matchesByKey()
          ? Optional.empty()
          : DirectMerge.of(query).map(direct -> executeMerge(session, buildJoinedMerge(direct)));
    } catch (DuplicateMatchGuard.DuplicateStoredKeyException e) {
      return Optional.empty();
    } catch (DeltaUnsupportedOperationException e) {
      if (MULTIPLE_MATCHES.equals(e.getCondition())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private LogicalPlan buildUpsert() {
    KeyRules rules = new KeyRules(table, write);
    LogicalPlan source = rules.deduplicateRows(query);
    return buildMerge(
        source,
        buildKeyCondition(source),
        List.of(buildUpdateAction(Plans.output(source))),
        List.of(buildInsertAction(Expressions.TRUE, source)));
  }

  private LogicalPlan buildJoinedMerge(DirectMerge direct) {
    List<Attribute> read = TargetRows.in(query).columns();
    UnaryOperator<Expression> onTarget =
        expression -> Expressions.replace(expression, read, Plans.output(into));
    List<Expression> values = direct.values().stream().map(onTarget).toList();
    return buildMerge(
        direct.source(),
        onTarget.apply(direct.on()),
        List.of(
            write.kind() == Write.Kind.DELETE
                ? new DeleteAction(Scala.none())
                : buildUpdateAction(values)),
        List.of());
  }

  private KeyRules.StoredRows readStoredRows() {
    LogicalPlan copy = target.relation().newInstance();
    return new KeyRules.StoredRows(copy, Plans.output(copy));
  }

  /** Where several stored rows have a key, one source row deletes them all and a second inserts. */
  private LogicalPlan buildMergeByKey() {
    if (write.kind() == Write.Kind.INSERT) {
      return buildAppend(query);
    }
    KeyRules rules = new KeyRules(table, write);
    KeyRules.Matched found = rules.joinStoredRows(rules.deduplicateRows(query), readStoredRows());

    Expression deletes = rules.getDeleteCondition(query);
    Expression several = new GreaterThan(found.copies(), Expressions.literal(1L));
    List<Attribute> values = Plans.output(query).subList(0, write.columns().size());
    // After the values: whether the row is kept, whether it may match, whether it deletes.
    List<Expression> first = new ArrayList<>(values);
    first.addAll(List.of(Expressions.TRUE, Expressions.TRUE, new Or(deletes, several)));
    List<Expression> second = new ArrayList<>(values);
    second.addAll(
        List.of(new And(several, new Not(deletes)), Expressions.FALSE, Expressions.FALSE));
    LogicalPlan both =
        Plans.expand(List.of(first, second), new Filter(found.isFirst(), found.plan()));
    List<Attribute> flags = Plans.output(both).subList(values.size(), values.size() + 3);
    Alias mayMatch =
        Expressions.named(
            "matches",
            new If(
                flags.get(1),
                Expressions.TRUE,
                new IncrementMetric(Expressions.FALSE, reinserted)));
    LogicalPlan source = Plans.extend(new Filter(flags.get(0), both), List.of(mayMatch));

    return buildMerge(
        source,
        new And(buildKeyCondition(source), mayMatch.toAttribute()),
        List.of(
            new DeleteAction(Scala.some(flags.get(2))), buildUpdateAction(Plans.output(source))),
        List.of(buildInsertAction(new Not(flags.get(2)), source)));
  }

  private Expression buildKeyCondition(LogicalPlan source) {
    return Expressions.pairwise(
        ColumnTable.pick(Plans.output(into), table.key()),
        new KeyRules(table, write).getSourceColumns(source, table.key()),
        EqualTo::new);
  }

  private LogicalPlan buildAppend(LogicalPlan rows) {
    return buildMerge(
        rows, Expressions.FALSE, List.of(), List.of(buildInsertAction(Expressions.TRUE, rows)));
  }

  /**
   * MERGE has no name for a row, so a row is known by the columns that the statement reads. Rows
   * that agree in those all get the same outcome.
   */
  private LogicalPlan buildMergeByValues() {
    TargetRows mark = TargetRows.in(query);
    List<Integer> read = findColumnsRead(mark);
    List<NamedExpression> identity = new ArrayList<>();
    read.forEach(column ->
        identity.add(Expressions.named("was", Fingerprint.exact(mark.columns().get(column)))));
    identity.add(Expressions.named("present", Expressions.TRUE));
    List<Attribute> carried =
        identity.stream().map(column -> column.toAttribute().withNullability(true)).toList();
    LogicalPlan rows =
        TargetRows.replace(
            ((Project) query).child(), Plans.extend(mark.child(), identity), carried);
    List<NamedExpression> fields = list(((Project) query).projectList());
    fields.addAll(carried);
    LogicalPlan source =
        deduplicateChanges(
            Plans.project(fields, new Filter(new IsNotNull(carried.get(read.size())), rows)), read);
    Function<List<Attribute>, Expression> isSameRow =
        columns ->
            Expressions.pairwise(
                read.stream().map(column -> Fingerprint.exact(columns.get(column))).toList(),
                carried,
                EqualNullSafe::new);

    MergeAction action =
        write.kind() == Write.Kind.DELETE
            ? new DeleteAction(Scala.none())
            : buildUpdateAction(Plans.output(source));
    return buildMerge(source, isSameRow.apply(Plans.output(into)), List.of(action), List.of());
  }

  private List<Integer> findColumnsRead(TargetRows mark) {
    Set<ExprId> used = new HashSet<>();
    boolean repeatable = true;
    for (LogicalPlan node : Plans.findAll(query, LogicalPlan.class)) {
      for (Expression expression : list(node.expressions())) {
        repeatable &= expression.deterministic();
        boolean onlyHandedOn = node instanceof Project && expression instanceof Attribute;
        if (!onlyHandedOn && !node.children().isEmpty()) {
          list(expression.references()).forEach(column -> used.add(column.exprId()));
        }
      }
    }

    return repeatable
        ? table.allColumns().stream()
            .filter(i -> table.key().contains(i) || used.contains(mark.columns().get(i).exprId()))
            .toList()
        : table.allColumns();
  }

  private LogicalPlan deduplicateChanges(LogicalPlan changes, List<Integer> read) {
    int values = write.columns().size();
    List<Attribute> fields = Plans.output(changes);
    List<Integer> identity = IntStream.range(values, fields.size()).boxed().toList();
    List<Integer> shown =
        read.stream()
            .filter(column -> KeyType.of(table.schema().apply(column).dataType()).isPresent())
            .toList();
    List<Integer> shownFields =
        shown.stream().map(column -> values + read.indexOf(column)).toList();
    StructType shownColumns = table.select(shown);
    String name = table.name();
    List<Attribute> clustering = ColumnTable.pick(fields, identity);
    // Twin rows that are given different random values take those of the first.
    boolean mayDiffer = !TargetRows.mayRepeatIn(query);
    return new DeduplicateSorted(
        ClusterAndSort.of(changes, clustering, Expressions.ascending(clustering)),
        new DeduplicateSorted.Rule(
            identity,
            List.of(),
            DeduplicateSorted.Rule.NO_ORDER,
            mayDiffer ? identity : IntStream.range(0, fields.size()).boxed().toList(),
            row ->
                DataErrors.conflictingMatches(
                    name, DataErrors.show(shownColumns, shownFields, row))));
  }

  private MergeAction buildUpdateAction(List<? extends Expression> values) {
    return new UpdateAction(Scala.none(), buildAssignments(values), /* fromStar= */ false);
  }

  private MergeAction buildInsertAction(Expression condition, LogicalPlan source) {
    return new InsertAction(
        condition.equals(Expressions.TRUE) ? Scala.none() : Scala.some(condition),
        buildAssignments(Plans.output(source)));
  }

  private Seq<Assignment> buildAssignments(List<? extends Expression> values) {
    List<Attribute> columns = ColumnTable.pick(Plans.output(into), write.columns());
    return seq(
        IntStream.range(0, columns.size())
            .mapToObj(i -> new Assignment(columns.get(i), values.get(i)))
            .toList());
  }

  private LogicalPlan buildMerge(
      LogicalPlan source,
      Expression condition,
      List<MergeAction> matched,
      List<MergeAction> notMatched) {
    return new MergeIntoTable(
        into,
        source,
        condition,
        seq(matched),
        seq(notMatched),
        seq(),
        /* withSchemaEvolution= */ false);
  }
}
