package io.dovetail.connectors;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import io.dovetail.plan.Markers;
import io.dovetail.shim.PlanShims;
import io.dovetail.shim.PlanShims.InsertMode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OptionList;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedTableSpec;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A table to write to. Its methods build the plans that the parser would, and run them. */
public final class Target {

  private final SparkSession spark;
  private final List<String> name;
  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private Target(SparkSession spark, List<String> name) {
    this.spark = spark;
    this.name = name;
  }

  /** The table of a name that is written as in SQL. */
  public static Target named(SparkSession spark, String name) {
    try {
      return new Target(
          spark, list(spark.sessionState().sqlParser().parseMultipartIdentifier(name)));
    } catch (ParseException e) {
      throw Scala.raise(e);
    }
  }

  /** The table that the option {@code tableName} or {@code path} gives. */
  static Target of(SparkSession spark, CaseInsensitiveStringMap options) {
    String table = options.get("tableName");
    String path = options.get("path");
    if ((table == null) == (path == null)) {
      throw ConnectorErrors.noTarget();
    }
    return table != null ? named(spark, table) : at(spark, path);
  }

  static Target at(SparkSession spark, String path) {
    // Delta takes only an absolute path for a table's name.
    Path absolute = DeltaLog.forTable(spark, new Path(path)).dataPath();
    return new Target(spark, List.of("delta", absolute.toString()));
  }

  /** Adds an option of the write, as {@code WITH (...)} does after the table's name. */
  public Target option(String key, String value) {
    options.put(key, value);
    return this;
  }

  public Dataset<Row> byPosition(Dataset<?> rows) {
    return insert(rows, InsertMode.APPEND_BY_POSITION);
  }

  public Dataset<Row> byName(Dataset<?> rows) {
    return insert(rows, InsertMode.APPEND_BY_NAME);
  }

  void overwrite(Dataset<?> rows) {
    insert(rows, InsertMode.OVERWRITE_BY_NAME);
  }

  public Dataset<Row> deleteKeys(Dataset<?> keys) {
    Expression query =
        new ScalarSubquery(
            keys.queryExecution().commandExecuted(),
            /* outerAttrs= */ seq(),
            NamedExpression.newExprId(),
            /* joinCond= */ seq(),
            /* hint= */ Scala.none(),
            /* mayHaveCountBug= */ Scala.none(),
            /* needSingleJoin= */ Scala.none());
    Expression condition = PlanShims.callFunction(Markers.KEYS, query);
    return Sessions.run(
        spark, new DeleteFromTable(relation(TableWritePrivilege.DELETE), condition));
  }

  /** Creates the table from rows and options, or replaces it in the mode {@code Overwrite}. */
  void create(Dataset<?> rows, SaveMode mode) {
    LogicalPlan table = new UnresolvedIdentifier(seq(name), /* allowTemp= */ false);
    LogicalPlan query = rows.queryExecution().commandExecuted();
    UnresolvedTableSpec spec =
        new UnresolvedTableSpec(
            /* properties= */ Scala.map(Map.<String, String>of()),
            Scala.some(ColumnSource.NAME),
            new OptionList(seq()),
            /* location= */ Scala.none(),
            /* comment= */ Scala.none(),
            /* collation= */ Scala.none(),
            /* serde= */ Scala.none(),
            /* external= */ false,
            /* constraints= */ seq());
    Sessions.run(
        spark,
        mode == SaveMode.Overwrite
            ? new ReplaceTableAsSelect(
                table,
                seq(),
                query,
                spec,
                Scala.map(options),
                /* orCreate= */ true,
                /* isAnalyzed= */ false)
            : new CreateTableAsSelect(
                table,
                seq(),
                query,
                spec,
                Scala.map(options),
                /* ignoreIfExists= */ mode == SaveMode.Ignore,
                /* isAnalyzed= */ false));
  }

  /** Fails as a query would if there is no such table. */
  void requireExists() {
    Sessions.run(spark, relation());
  }

  private Dataset<Row> insert(Dataset<?> rows, InsertMode how) {
    boolean overwrite = how == InsertMode.OVERWRITE_BY_NAME;
    return Sessions.run(
        spark,
        PlanShims.createInsert(
            overwrite
                ? relation(TableWritePrivilege.INSERT, TableWritePrivilege.DELETE)
                : relation(TableWritePrivilege.INSERT),
            /* columns= */ List.of(),
            rows.queryExecution().commandExecuted(),
            how));
  }

  private UnresolvedRelation relation(TableWritePrivilege... privileges) {
    return PlanShims.requirePrivileges(
        new UnresolvedRelation(
            seq(name), new CaseInsensitiveStringMap(options), /* isStreaming= */ false),
        privileges);
  }
}
