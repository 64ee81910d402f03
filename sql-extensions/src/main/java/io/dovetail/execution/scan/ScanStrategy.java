package io.dovetail.execution.scan;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.plan.ColumnScan;
import io.dovetail.read.KeyFilters;
import io.dovetail.table.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.ProjectionOverSchema;
import org.apache.spark.sql.catalyst.expressions.SchemaPruning;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.SchemaUtils;
import scala.collection.immutable.Seq;

/** Plans a column-table scan with the filters and the projection above it. */
public final class ScanStrategy extends SparkStrategy {
  /** A scan, with what stands directly on it. */
  public record Read(
      ColumnScan scan, List<NamedExpression> projection, List<Expression> conditions) {
    public static Optional<Read> of(LogicalPlan plan) {
      LogicalPlan leaf = plan;
      while (leaf instanceof Project || leaf instanceof Filter) {
        leaf = leaf.children().head();
      }
      if (!(leaf instanceof ColumnScan)) {
        return Optional.empty();
      }
      Selection selection = Selection.of(plan);
      return selection.source() instanceof ColumnScan scan
          ? Optional.of(new Read(scan, selection.columns(), selection.filters()))
          : Optional.empty();
    }

    /** Applies {@code rewrite} to the projection and the conditions, and reads {@code newScan}. */
    Read rewriteExpressions(ColumnScan newScan, UnaryOperator<Expression> rewrite) {
      return new Read(
          newScan,
          projection.stream()
              .map(column -> (NamedExpression) rewrite.apply((Expression) column))
              .toList(),
          conditions.stream().map(rewrite).toList());
    }

    /** Those of the scan's columns that some expression needs. */
    public List<Attribute> getReferencedColumns(List<? extends Expression> expressions) {
      AttributeSet used = AttributeSet.apply(Scala.<Expression>seq(expressions));
      return Plans.output(scan).stream().filter(used::contains).toList();
    }
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    return seq(Read.of(plan).map(ScanStrategy::plan).stream().toList());
  }

  public static SparkPlan plan(Read whole) {
    Read read = withoutUnusedFields(normalizeNames(whole));
    List<Expression> used = new ArrayList<>(read.conditions());
    read.projection().forEach(column -> used.add((Expression) column));
    List<Attribute> output = read.getReferencedColumns(used);
    ColumnScan scan = read.scan();
    Optional<KeyFilters.Lookup> keys =
        Settings.of(SparkSession.active()).keyLookup()
            ? KeyFilters.extract(scan.state().table(), scan.columns(), read.conditions())
            : Optional.empty();
    SparkPlan plan =
        new ColumnScanExec(
            seq(output),
            Scala.option(scan.address().filter(output::contains)),
            seq(
                read.conditions().stream()
                    .filter(condition -> !SubqueryExpression.hasSubquery(condition))
                    .toList()),
            new ColumnScanExec.Source(scan.state(), keys.map(KeyFilters.Lookup::keys)));
    // Generated code holds a filter's constants, so each new key would be compiled for.
    List<Expression> remaining = new ArrayList<>(read.conditions());
    if (keys.isPresent() && scan.state().files().isLaidOut()) {
      remaining.removeAll(keys.get().met());
    }
    if (!remaining.isEmpty()) {
      plan = new FilterExec(Expressions.allOf(remaining), plan);
    }
    Seq<NamedExpression> projection =
        SchemaUtils.restoreOriginalOutputNames(
            seq(read.projection()),
            seq(whole.projection().stream().map(NamedExpression::name).toList()));
    return output.equals(list(projection)) ? plan : new ProjectExec(projection, plan);
  }

  /**
   * Gives each column reference the name that the table declares. A reference keeps the letter case
   * of the query, while schema pruning and Parquet filters identify a column by its name.
   */
  private static Read normalizeNames(Read read) {
    Map<ExprId, String> names = new HashMap<>();
    read.scan().columns().forEach(column -> names.put(column.exprId(), column.name()));
    return read.rewriteExpressions(
        read.scan(),
        expression ->
            expression.transformUp(
                Scala.rewrite(part ->
                    part instanceof AttributeReference column
                        ? column.withName(names.getOrDefault(column.exprId(), column.name()))
                        : part)));
  }

  /** Narrows struct columns to the fields that are read, as Spark does for its file scans. */
  private static Read withoutUnusedFields(Read read) {
    ColumnScan scan = read.scan();
    if (!SQLConf.get().nestedSchemaPruningEnabled() || scan.address().isPresent()) {
      return read;
    }
    var roots = SchemaPruning.identifyRootFields(seq(read.projection()), seq(read.conditions()));
    if (roots.forall(root -> root.derivedFromAtt())) {
      return read;
    }
    StructType narrow = SchemaPruning.pruneSchema(scan.schema(), roots);
    ProjectionOverSchema over = new ProjectionOverSchema(narrow, scan.outputSet());
    UnaryOperator<Expression> rebind =
        expression ->
            expression.transformDown(
                Scala.rewrite(part -> Scala.optional(over.unapply(part)).orElse(part)));
    List<Attribute> columns =
        scan.columns().stream().map(column -> (Attribute) rebind.apply(column)).toList();
    return read.rewriteExpressions(
        new ColumnScan(scan.state(), seq(columns), Scala.none()), rebind);
  }
}
