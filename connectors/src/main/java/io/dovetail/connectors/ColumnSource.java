package io.dovetail.connectors;

import com.google.common.collect.Maps;
import io.dovetail.compat.Scala;
import io.dovetail.log.TableRef;
import io.dovetail.table.SettingRegistry;
import io.dovetail.table.TableErrors;
import io.dovetail.table.TableOperation;
import io.dovetail.table.TableOptions;
import io.dovetail.table.WriteOptions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsV1OverwriteWithSaveAsTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.sources.DeltaDataSource;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.execution.streaming.Source;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.sources.StreamSinkProvider;
import org.apache.spark.sql.sources.StreamSourceProvider;
import org.apache.spark.sql.streaming.OutputMode;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/**
 * {@code format("column")}. Reads are Delta's, and writes become the plans of our statements.
 *
 * <p>Spark makes an instance of every source whenever it looks one up. This one therefore calls
 * Delta's and does not extend it: without Delta's jars, that would break all formats.
 */
public class ColumnSource
    implements DataSourceRegister,
        TableProvider,
        RelationProvider,
        CreatableRelationProvider,
        StreamSourceProvider,
        StreamSinkProvider,
        SupportsV1OverwriteWithSaveAsTable {
  static final String NAME = "column";

  @Override
  public String shortName() {
    return NAME;
  }

  /** Spark asks this before it writes or creates a table, unless the extension has stepped in. */
  @Override
  public boolean supportsExternalMetadata() {
    Sessions.checked(SparkSession.active());
    return false;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return new StructType();
  }

  /**
   * Being a table provider makes {@code saveAsTable} go through the catalog. The table itself can
   * do nothing, which sends all else to the methods below.
   */
  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return new Table() {
      @Override
      public String name() {
        return NAME;
      }

      @Override
      public Column[] columns() {
        return Arrays.stream(schema.fields())
            .map(field -> Column.create(field.name(), field.dataType(), field.nullable()))
            .toArray(Column[]::new);
      }

      @Override
      public Set<TableCapability> capabilities() {
        return Set.of();
      }
    };
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context, scala.collection.immutable.Map<String, String> parameters) {
    return new DeltaDataSource().createRelation(context, parameters);
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> parameters,
      Dataset<Row> rows) {
    SparkSession spark = Sessions.of(rows);
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(Scala.map(parameters));
    String path = options.remove("path");
    if (path == null) {
      throw ConnectorErrors.noPath();
    }
    if (options.containsKey(DataSourceUtils.PARTITIONING_COLUMNS_KEY())
        || options.containsKey(DataSourceUtils.CLUSTERING_COLUMNS_KEY())) {
      throw TableErrors.clauseRefused("partitionBy or clusterBy");
    }
    Map<String, String> readOptions =
        new HashMap<>(Maps.filterKeys(options, WriteOptions::isFileSystemOption));
    readOptions.put("path", path);
    Sessions.runWithFileSystemOptions(
        spark, options, session -> saveRows(session, path, mode, options, rows));
    return createRelation(context, Scala.map(readOptions));
  }

  private static void saveRows(
      SparkSession spark,
      String path,
      SaveMode mode,
      Map<String, String> options,
      Dataset<Row> rows) {
    Target target = Target.at(spark, path);
    options.forEach(target::option);
    boolean exists =
        TableRef.of(DeltaLog.forTable(spark, new Path(path)), Scala.none()).refresh().version()
            >= 0;
    if (!exists
        || !(mode == SaveMode.Append
            || (mode == SaveMode.Overwrite && !TableOptions.definesTable(options.keySet())))) {
      target.create(rows, mode);
    } else if (SettingRegistry.OPTIONS
        .getUnsupportedReason(
            Maps.filterKeys(options, SettingRegistry.OPTIONS::isClassified), TableOperation.WRITE)
        .isPresent()) {
      Map<String, String> parameters = new HashMap<>(options);
      parameters.put("path", path);
      new DeltaDataSource()
          .createRelation(
              spark.sqlContext(),
              mode,
              Scala.map(parameters),
              Sessions.run(spark, rows.queryExecution().commandExecuted()));
    } else if (mode == SaveMode.Append) {
      target.byName(rows);
    } else {
      target.overwrite(rows);
    }
  }

  @Override
  public Tuple2<String, StructType> sourceSchema(
      SQLContext context,
      Option<StructType> schema,
      String provider,
      scala.collection.immutable.Map<String, String> parameters) {
    return new DeltaDataSource().sourceSchema(context, schema, provider, parameters);
  }

  @Override
  public Source createSource(
      SQLContext context,
      String metadataPath,
      Option<StructType> schema,
      String provider,
      scala.collection.immutable.Map<String, String> parameters) {
    return new DeltaDataSource().createSource(context, metadataPath, schema, provider, parameters);
  }

  @Override
  public Sink createSink(
      SQLContext context,
      scala.collection.immutable.Map<String, String> parameters,
      Seq<String> partitionColumns,
      OutputMode mode) {
    if (mode.equals(OutputMode.Complete())) {
      throw ConnectorErrors.completeMode();
    }
    if (partitionColumns.nonEmpty()) {
      throw TableErrors.clauseRefused("partitionBy");
    }
    CaseInsensitiveStringMap options = new CaseInsensitiveStringMap(Scala.map(parameters));
    Sessions.runWithFileSystemOptions(
        Sessions.checked((SparkSession) context.sparkSession()),
        options.asCaseSensitiveMap(),
        session -> Target.of(session, options).requireExists());
    return new ColumnSink(options);
  }
}
