package io.dovetail.parser;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;
import static org.apache.spark.sql.catalyst.parser.SqlBaseLexer.INTEGER_VALUE;

import io.dovetail.compat.Scala;
import io.dovetail.plan.CreateWithQuery;
import io.dovetail.plan.JoinKind;
import io.dovetail.plan.JoinNaming;
import io.dovetail.plan.Markers;
import io.dovetail.plan.NamedJoin;
import io.dovetail.shim.ParserShims;
import java.util.List;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.analysis.PlanWithUnresolvedIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.parser.ParserUtils;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.CreateTableContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.FromClauseContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.IdentifierReferenceContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.InlineTableContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.JoinRelationContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.QueryContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.RegularQuerySpecificationContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.RelationContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.RelationExtensionContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.ReplaceTableContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.TableElementListContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.TableProviderContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.TruncateTableContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.UpdateTableContext;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.execution.SparkSqlAstBuilder;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Function2;
import scala.collection.immutable.Seq;

/** Spark's plan builder, plus the few constructs that it would refuse or not recognise. */
@SuppressWarnings("unchecked") // Scala's bridge methods narrow the visitor's generic results.
final class PlanBuilder extends SparkSqlAstBuilder {
  private final List<Token> tokens;
  private final JoinNaming naming = JoinNaming.of(SQLConf.get());

  private final Function<List<Token>, ParserRuleContext> rowParser;

  PlanBuilder(List<Token> tokens, Function<List<Token>, ParserRuleContext> rowParser) {
    this.rowParser = rowParser;
    this.tokens = tokens;
  }

  @Override
  public LogicalPlan visitRelation(RelationContext relation) {
    LogicalPlan plan = super.visitRelation(relation);
    List<RelationExtensionContext> extensions = relation.relationExtension();
    JoinRelationContext join =
        extensions.isEmpty() ? null : extensions.get(extensions.size() - 1).joinRelation();
    if (join == null
        || !(ParserShims.findJoinCriteria(join).map(ParserRuleContext::getStart).orElse(null)
            instanceof JoinCall.On on)) {
      return withNaming(plan);
    }
    if (!(join.getStart() instanceof MadeToken) || !(plan instanceof Join joined)) {
      throw ParseErrors.badOperand(join.getStart(), on.kind());
    }
    return ParserUtils.withOrigin(
        relation.getParent(), Scala.none(), () -> JoinArguments.read(joined, on));
  }

  @Override
  public LogicalPlan visitFromClause(FromClauseContext from) {
    return withNaming(super.visitFromClause(from));
  }

  /** Marks the inner joins of one FROM clause, if the session asks for DolphinDB's names. */
  private LogicalPlan withNaming(LogicalPlan plan) {
    if (naming == JoinNaming.SPARK || plan instanceof NamedJoin || plan instanceof SubqueryAlias) {
      return plan;
    }
    LogicalPlan marked = plan.mapChildren(this::withNaming);
    if (marked instanceof Join join
        && join.joinType().equals(JoinKind.EJ.joinType())
        && join.condition().isDefined()) {
      return CurrentOrigin.withOrigin(
          join.origin(), () -> new NamedJoin(join, JoinArguments.findTableName(join.right())));
    }
    return marked;
  }

  /** Checks that the subquery made for an UPDATE or DELETE took in no further clause. */
  @Override
  public LogicalPlan visitRegularQuerySpecification(RegularQuerySpecificationContext query) {
    int select = query.getStart().getTokenIndex();
    if (query.getStart() instanceof MadeToken
        && Tokens.typeAt(tokens, select + 1) == INTEGER_VALUE) {
      ParserRuleContext last =
          query.whereClause() != null ? query.whereClause() : query.fromClause();
      if (query.fromClause() == null) {
        throw ParseErrors.missingRelations(query.getStart());
      }
      Token next = tokens.get(last.getStop().getTokenIndex() + 1);
      if (!(next instanceof MadeToken)) {
        throw ParseErrors.clauseAfterRelations(next);
      }
    }
    return super.visitRegularQuerySpecification(query);
  }

  @Override
  public LogicalPlan visitInlineTable(InlineTableContext values) {
    FoldedRows.unfold(values);
    return super.visitInlineTable(values);
  }

  @Override
  public Expression expression(ParserRuleContext value) {
    return super.expression(
        value instanceof FoldedRows.Row row ? rowParser.apply(row.tokens()) : value);
  }

  @Override
  public LogicalPlan visitCreateTable(CreateTableContext create) {
    QueryContext query = detachQuery(create, create.tableProvider(), create.tableElementList());
    return withQuery(create, super.visitCreateTable(create), query);
  }

  @Override
  public LogicalPlan visitReplaceTable(ReplaceTableContext replace) {
    QueryContext query = detachQuery(replace, replace.tableProvider(), replace.tableElementList());
    return withQuery(replace, super.visitReplaceTable(replace), query);
  }

  @Override
  public LogicalPlan visitTruncateTable(TruncateTableContext truncate) {
    LogicalPlan plan = super.visitTruncateTable(truncate);
    if (truncate.TABLE().getSymbol() instanceof MadeToken) {
      plan.setTagValue(Markers.IF_EXISTS, true);
    }
    return plan;
  }

  @Override
  public LogicalPlan withIdentClause(
      IdentifierReferenceContext name, Function1<Seq<String>, LogicalPlan> builder) {
    return withConstantName(super.withIdentClause(name, builder));
  }

  @Override
  public LogicalPlan withIdentClause(
      IdentifierReferenceContext name,
      Seq<LogicalPlan> others,
      Function2<Seq<String>, Seq<LogicalPlan>, LogicalPlan> builder) {
    return withConstantName(super.withIdentClause(name, others, builder));
  }

  /** Reads {@code IDENTIFIER('t')} now: our rules look at names before Spark would resolve it. */
  private LogicalPlan withConstantName(LogicalPlan plan) {
    if (plan instanceof PlanWithUnresolvedIdentifier named
        && named.identifierExpr() instanceof Literal literal
        && literal.value() instanceof UTF8String name) {
      return named.planBuilder().apply(parseMultipartIdentifier(name.toString()), named.children());
    }
    return plan;
  }

  /** Takes the query out of a column table's definition that also lists columns. */
  private static @Nullable QueryContext detachQuery(
      ParserRuleContext statement,
      @Nullable TableProviderContext provider,
      @Nullable TableElementListContext columns) {
    if (columns == null || provider == null || !(provider.getStop() instanceof MadeToken)) {
      return null;
    }
    QueryContext query = statement.getRuleContext(QueryContext.class, 0);
    statement.children.remove(query);
    return query;
  }

  private LogicalPlan withQuery(
      ParserRuleContext statement, LogicalPlan create, @Nullable QueryContext query) {
    if (query == null) {
      return create;
    }
    return ParserUtils.withOrigin(
        statement,
        Scala.none(),
        () -> {
          if (create instanceof PlanWithUnresolvedIdentifier named) {
            return new PlanWithUnresolvedIdentifier(
                named.identifierExpr(),
                seq(plan(query)),
                (name, plans) ->
                    new CreateWithQuery(named.planBuilder().apply(name, seq()), plans.head()));
          }
          return new CreateWithQuery(create, plan(query));
        });
  }

  @Override
  public LogicalPlan visitUpdateTable(UpdateTableContext statement) {
    UpdateTable update = (UpdateTable) super.visitUpdateTable(statement);
    return ParserUtils.withOrigin(
        statement,
        Scala.none(),
        () ->
            new UpdateTable(
                update.table(),
                seq(
                    list(update.assignments()).stream()
                        .flatMap(each ->
                            RowAssignments.expand(each, statement.setClause().getStart()).stream())
                        .toList()),
                update.condition()));
  }
}
