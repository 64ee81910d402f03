package io.dovetail.execution.command;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.CommandExec;
import io.dovetail.compat.Scala;
import io.dovetail.execution.write.QueryEvents;
import io.dovetail.execution.write.StandardStatements;
import io.dovetail.log.ReplayToken;
import io.dovetail.plan.CreateColumnTableAs;
import io.dovetail.runtime.SessionCopy;
import io.dovetail.table.WriteOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;

/** The operator of CREATE or REPLACE TABLE AS for a column table. */
public final class CreateColumnTableAsExec extends CommandExec {
  /** Wraps the query, so that Spark does not take it for a part of this plan. */
  public record Rows(LogicalPlan query) {}

  private final transient CreateColumnTableAs.Definition definition;
  private final transient Rows rows;

  public CreateColumnTableAsExec(CreateColumnTableAs.Definition definition, Rows rows) {
    this.definition = definition;
    this.rows = rows;
  }

  @Override
  public List<Object> args() {
    return List.of(definition, rows);
  }

  @Override
  public Seq<Attribute> output() {
    return seq();
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return Scala.iterator(
        List.<Object>of(definition.statement().children().head().argString(Integer.MAX_VALUE))
            .iterator());
  }

  @Override
  protected List<LogicalPlan> queries() {
    return List.of(rows.query());
  }

  @Override
  protected List<InternalRow> run() {
    Map<String, String> options = definition.writeOptions();
    SQLConf conf = session().sessionState().conf();
    Optional<ReplayToken> token =
        ReplayToken.fromOptions(options, conf).or(() -> ReplayToken.takeFrom(conf));
    return SessionCopy.withSettings(
        session(),
        WriteOptions.toSettings(options),
        spark ->
            QueryEvents.runStatement(
                spark,
                rows.query(),
                () -> StandardStatements.buildCreate(definition.statement(), rows.query()),
                () -> {
                  new TableCreator(spark, definition.statement(), rows.query(), token).run();
                  return List.<InternalRow>of();
                }));
  }
}
