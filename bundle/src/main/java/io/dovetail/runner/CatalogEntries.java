package io.dovetail.runner;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import io.dovetail.shim.CatalogShims;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.catalog.CatalogDatabase;
import org.apache.spark.sql.catalyst.catalog.CatalogFunction;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.catalog.FunctionResource;
import org.apache.spark.sql.catalyst.catalog.FunctionResourceType;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Converts between Spark's catalog and plain records that can be stored as JSON. Locations inside
 * the warehouse are relative, so that it can be moved or copied.
 */
final class CatalogEntries {
  record Database(
      String name,
      String comment,
      String location,
      Map<String, String> properties,
      List<TableEntry> tables,
      List<FunctionEntry> functions) {}

  record TableEntry(
      String name,
      String type,
      @Nullable String provider,
      Storage storage,
      String schema,
      List<String> partitionColumns,
      @Nullable Buckets buckets,
      long createTime,
      Map<String, String> properties,
      @Nullable String viewText,
      @Nullable String comment,
      @Nullable String collation,
      boolean tracksPartitions,
      List<PartitionEntry> partitions) {}

  record Storage(@Nullable String location, Map<String, String> options) {}

  record Buckets(int count, List<String> columns, List<String> sortColumns) {}

  record PartitionEntry(Map<String, String> values, Storage storage) {}

  record FunctionEntry(String name, String className, List<Resource> resources) {}

  record Resource(String type, String uri) {}

  private final Path warehouse;
  private final String prefix;

  CatalogEntries(Path warehouse) {
    this.warehouse = warehouse;
    this.prefix = warehouse.toString().replaceFirst("/*$", "/");
  }

  List<Database> read(ExternalCatalog catalog) {
    return list(catalog.listDatabases()).stream().map(name -> database(catalog, name)).toList();
  }

  void create(Database database, ExternalCatalog catalog) {
    String name = database.name();
    catalog.createDatabase(
        new CatalogDatabase(
            name,
            database.comment(),
            resolve(database.location()),
            Scala.map(database.properties())),
        /* ignoreIfExists= */ true);
    for (TableEntry table : database.tables()) {
      catalog.createTable(catalogTable(name, table), /* ignoreIfExists= */ false);
      for (PartitionEntry partition : table.partitions()) {
        catalog.createPartitions(
            name, table.name(), seq(catalogPartition(partition)), /* ignoreIfExists= */ false);
      }
    }
    for (FunctionEntry function : database.functions()) {
      List<FunctionResource> resources =
          function.resources().stream()
              .map(r -> new FunctionResource(FunctionResourceType.fromString(r.type()), r.uri()))
              .toList();
      catalog.createFunction(
          name,
          new CatalogFunction(
              new FunctionIdentifier(function.name(), Scala.some(name), Scala.none()),
              function.className(),
              seq(resources)));
    }
  }

  private Database database(ExternalCatalog catalog, String name) {
    CatalogDatabase database = catalog.getDatabase(name);
    return new Database(
        name,
        database.description(),
        relative(database.locationUri()),
        Scala.map(database.properties()),
        list(catalog.listTables(name)).stream()
            .map(table -> table(catalog, catalog.getTable(name, table)))
            .toList(),
        list(catalog.listFunctions(name, "*")).stream()
            .map(function -> function(catalog.getFunction(name, function)))
            .toList());
  }

  private TableEntry table(ExternalCatalog catalog, CatalogTable table) {
    String name = table.identifier().table();
    return new TableEntry(
        name,
        table.tableType().name(),
        orNull(table.provider()),
        storage(table.storage()),
        table.schema().json(),
        list(table.partitionColumnNames()),
        Scala.optional(table.bucketSpec())
            .map(b ->
                new Buckets(b.numBuckets(), list(b.bucketColumnNames()), list(b.sortColumnNames())))
            .orElse(null),
        table.createTime(),
        Scala.map(table.properties()),
        orNull(table.viewText()),
        orNull(table.comment()),
        orNull(table.collation()),
        table.tracksPartitionsInCatalog(),
        list(catalog.listPartitions(table.database(), name, Scala.none())).stream()
            .map(part -> new PartitionEntry(Scala.map(part.spec()), storage(part.storage())))
            .toList());
  }

  private static FunctionEntry function(CatalogFunction function) {
    return new FunctionEntry(
        function.identifier().funcName(),
        function.className(),
        list(function.resources()).stream()
            .map(resource -> new Resource(resource.resourceType().resourceType(), resource.uri()))
            .toList());
  }

  private Storage storage(CatalogStorageFormat storage) {
    return new Storage(
        Scala.optional(storage.locationUri()).map(this::relative).orElse(null),
        Scala.map(storage.properties()));
  }

  private CatalogTable catalogTable(String database, TableEntry table) {
    CatalogTableType type =
        list(CatalogTableType.tableTypes()).stream()
            .filter(known -> known.name().equals(table.type()))
            .findFirst()
            .orElseThrow();
    return CatalogShims.createTable(
        new TableIdentifier(
            table.name(), Scala.some(database), Scala.some(CatalogManager.SESSION_CATALOG_NAME())),
        type,
        catalogStorage(table.storage()),
        (StructType) DataType.fromJson(table.schema()),
        option(table.provider()),
        table.partitionColumns(),
        Scala.option(
            Optional.ofNullable(table.buckets())
                .map(b -> new BucketSpec(b.count(), seq(b.columns()), seq(b.sortColumns())))),
        table.createTime(),
        table.properties(),
        option(table.viewText()),
        option(table.comment()),
        option(table.collation()),
        table.tracksPartitions());
  }

  private CatalogTablePartition catalogPartition(PartitionEntry partition) {
    return new CatalogTablePartition(
        Scala.map(partition.values()),
        catalogStorage(partition.storage()),
        /* parameters= */ Scala.map(Map.<String, String>of()),
        /* createTime= */ 0,
        /* lastAccessTime= */ -1,
        /* stats= */ Scala.none());
  }

  private CatalogStorageFormat catalogStorage(Storage storage) {
    return CatalogShims.createStorage(
        Scala.option(Optional.ofNullable(storage.location()).map(this::resolve)),
        storage.options());
  }

  private String relative(URI location) {
    String path = new Path(location).toString();
    return (path + "/").startsWith(prefix) ? "." + path.substring(prefix.length() - 1) : path;
  }

  private URI resolve(String location) {
    return new Path(warehouse, location).toUri();
  }

  private static @Nullable String orNull(Option<String> value) {
    return Scala.optional(value).orElse(null);
  }

  private static Option<String> option(@Nullable String value) {
    return Scala.option(Optional.ofNullable(value));
  }
}
