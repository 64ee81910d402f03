package io.dovetail.analysis;

import io.dovetail.compat.Scala;
import io.dovetail.compat.StatementNode;
import io.dovetail.parquet.PhysicalSchema;
import io.dovetail.plan.CreateColumnTableAs;
import io.dovetail.plan.CreateWithQuery;
import io.dovetail.plan.PendingWrite;
import io.dovetail.plan.WriteTarget;
import io.dovetail.shim.PlanShims;
import io.dovetail.table.ColumnTable;
import io.dovetail.table.DeletionVectorDefault;
import io.dovetail.table.SettingRegistry;
import io.dovetail.table.TableErrors;
import io.dovetail.table.TableOptions;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.ColumnDefinition;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedTableSpec;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.connector.catalog.SupportsV1OverwriteWithSaveAsTable;
import org.apache.spark.sql.delta.DeltaConfigs;
import org.apache.spark.sql.delta.schema.SchemaUtils;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Turns {@code USING column} into the definition of a Delta table with our properties. */
public final class DefineColumnTables extends Rule<LogicalPlan> {
  private static final Set<String> PROVIDERS = Set.of("column", "row");

  /** Delta's default of 10 suits tables that change a few times an hour. */
  private static final String CHECKPOINT_INTERVAL = "100";

  private final SparkSession spark;

  public DefineColumnTables(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.COMMAND())) {
      return plan;
    }
    return plan.resolveOperatorsDown(Scala.rewrite(this::rewrite));
  }

  private LogicalPlan rewrite(LogicalPlan node) {
    if (node instanceof CreateWithQuery both) {
      return withQuery(TableStatement.of(both.create()).orElseThrow(), both.query(), Map.of());
    }
    Optional<TableStatement> statement =
        TableStatement.of(node).filter(each -> isOurs(each.spec()));
    if (statement.isEmpty()) {
      return node;
    }
    if (node instanceof ReplaceTableAsSelect replace) {
      Map<String, String> options = Scala.map(replace.writeOptions());
      return findOverwrittenTable(replace)
          .map(table -> overwriteTable(table, statement.get(), replace))
          .orElseGet(() -> withQuery(statement.get(), replace.query(), options));
    }
    return node instanceof CreateTableAsSelect create
        ? withQuery(statement.get(), create.query(), Scala.map(create.writeOptions()))
        : define(statement.get(), statement.get().columns(), new TableOptions());
  }

  private static boolean isOurs(TableSpecBase spec) {
    return spec instanceof UnresolvedTableSpec
        && spec.provider()
            .exists(provider -> PROVIDERS.contains(provider.toLowerCase(Locale.ROOT)));
  }

  /**
   * The column table that {@code mode("overwrite").saveAsTable} names, if it defines no new one.
   */
  private Optional<WriteTarget> findOverwrittenTable(ReplaceTableAsSelect replace) {
    Map<String, String> options = Scala.map(replace.writeOptions());
    return options.containsKey(SupportsV1OverwriteWithSaveAsTable.OPTION_NAME)
            && !TableOptions.definesTable(options.keySet())
            && replace.partitioning().isEmpty()
            && replace.name() instanceof UnresolvedIdentifier name
        ? new Tables(spark).columnTable(QuotingUtils.quoteNameParts(name.nameParts()))
        : Optional.empty();
  }

  /** The table keeps its options, and all of its definition if the rows have its columns. */
  private LogicalPlan overwriteTable(
      WriteTarget table, TableStatement statement, ReplaceTableAsSelect replace) {
    Map<String, String> options = Scala.map(replace.writeOptions());
    boolean keepsDefinition =
        PhysicalSchema.toStoredColumns(replace.query().schema())
                .equals(PhysicalSchema.toStoredColumns(table.table().schema()))
            && statement.spec().location().isEmpty()
            && statement.spec().comment().isEmpty()
            && options.keySet().stream().allMatch(SettingRegistry.OPTIONS::isClassified);
    if (keepsDefinition) {
      return PlanShims.createOverwrite(table.relation(), replace.query(), options);
    }
    return new PendingWrite(
        replace.query(),
        resolved ->
            createWithRows(statement, resolved, options, TableOptions.storedIn(table.metadata())));
  }

  private LogicalPlan withQuery(
      TableStatement statement, LogicalPlan query, Map<String, String> writeOptions) {
    return new PendingWrite(
        query, resolved -> createWithRows(statement, resolved, writeOptions, new TableOptions()));
  }

  private LogicalPlan createWithRows(
      TableStatement statement,
      LogicalPlan query,
      Map<String, String> writeOptions,
      TableOptions inherited) {
    List<ColumnDefinition> columns =
        statement.columns().isEmpty() ? columnsOf(query) : statement.columns();
    return new CreateColumnTableAs(
        new CreateColumnTableAs.Definition(define(statement, columns, inherited), writeOptions),
        query,
        StatementNode.Phase.ANALYSING);
  }

  private static List<ColumnDefinition> columnsOf(LogicalPlan query) {
    return Arrays.stream(CharVarcharUtils.getRawSchema(query.schema()).fields())
        .map(field ->
            new ColumnDefinition(
                field.name(),
                field.dataType().asNullable(),
                /* nullable= */ true,
                field.getComment(),
                /* defaultValue= */ Scala.none(),
                /* generationExpression= */ Scala.none(),
                /* identityColumnSpec= */ Scala.none(),
                Metadata.empty()))
        .toList();
  }

  private LogicalPlan define(
      TableStatement statement, List<ColumnDefinition> columns, TableOptions inherited) {
    if (statement.partitioning().nonEmpty()) {
      throw TableErrors.clauseRefused("PARTITIONED BY, CLUSTERED BY or CLUSTER BY");
    }
    checkCatalog(statement.name());
    TableClauses clauses = new TableClauses((UnresolvedTableSpec) statement.spec());
    if (columns.isEmpty()) {
      throw TableErrors.noColumns();
    }
    StructType schema =
        new StructType(
            columns.stream()
                .map(column ->
                    new StructField(
                        column.name(), column.dataType(), column.nullable(), Metadata.empty()))
                .toArray(StructField[]::new));
    String name =
        statement.name() instanceof UnresolvedIdentifier id ? id.nameParts().last() : "the table";
    Map<String, String> properties = new TreeMap<>(clauses.properties());
    TableOptions options = clauses.options().over(inherited);
    properties.putAll(
        options.toProperties(
            name,
            schema,
            new Colocation(spark).partner(clauses.options()),
            spark.sparkContext().defaultParallelism()));
    DeletionVectorDefault.addToNewTable(properties, conf());
    properties.putIfAbsent(DeltaConfigs.CHECKPOINT_INTERVAL().key(), CHECKPOINT_INTERVAL);
    if (columns.stream().anyMatch(column -> column.defaultValue().isDefined())) {
      properties.put("delta.feature.allowColumnDefaults", "supported");
    }
    if (SchemaUtils.findInvalidColumnNamesInSchema(schema).nonEmpty()) {
      // Delta stores a name with a space, a comma or a bracket only under another one.
      properties.putIfAbsent(DeltaConfigs.COLUMN_MAPPING_MODE().key(), "name");
    }
    ColumnTable table = ColumnTable.define(name, schema, options);
    List<ColumnDefinition> checked =
        table.allColumns().stream()
            .map(i -> table.refusesNull(i) ? notNull(columns.get(i)) : columns.get(i))
            .toList();
    return statement.toPlan(checked, clauses.forDelta(properties));
  }

  private static ColumnDefinition notNull(ColumnDefinition column) {
    return new ColumnDefinition(
        column.name(),
        column.dataType(),
        /* nullable= */ false,
        column.comment(),
        column.defaultValue(),
        column.generationExpression(),
        column.identityColumnSpec(),
        column.metadata());
  }

  private void checkCatalog(LogicalPlan name) {
    CatalogManager catalogs = spark.sessionState().catalogManager();
    boolean otherCatalog =
        !catalogs.currentCatalog().name().equals(CatalogManager.SESSION_CATALOG_NAME())
            || (name instanceof UnresolvedIdentifier id && id.nameParts().size() > 2);
    if (!otherCatalog && catalogs.v2SessionCatalog() instanceof V2SessionCatalog) {
      throw TableErrors.missingCatalog();
    }
  }
}
