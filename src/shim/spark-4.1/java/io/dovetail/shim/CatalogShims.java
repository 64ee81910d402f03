package io.dovetail.shim;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Catalog entries, whose constructors changed in Spark 4.2. */
public final class CatalogShims {
  private CatalogShims() {}

  public static CatalogStorageFormat createStorage(
      Option<URI> location, Map<String, String> options) {
    return new CatalogStorageFormat(
        location,
        /* inputFormat= */ Scala.none(),
        /* outputFormat= */ Scala.none(),
        /* serde= */ Scala.none(),
        /* compressed= */ false,
        Scala.map(options));
  }

  public static CatalogTable createTable(
      TableIdentifier name,
      CatalogTableType type,
      CatalogStorageFormat storage,
      StructType schema,
      Option<String> provider,
      List<String> partitionColumns,
      Option<BucketSpec> buckets,
      long createTime,
      Map<String, String> properties,
      Option<String> viewText,
      Option<String> comment,
      Option<String> collation,
      boolean tracksPartitions) {
    return new CatalogTable(
        name,
        type,
        storage,
        schema,
        provider,
        seq(partitionColumns),
        buckets,
        /* owner= */ "",
        createTime,
        /* lastAccessTime= */ -1,
        /* createVersion= */ "",
        Scala.map(properties),
        /* stats= */ Scala.none(),
        viewText,
        comment,
        collation,
        /* unsupportedFeatures= */ seq(),
        tracksPartitions,
        /* schemaPreservesCase= */ true,
        /* ignoredProperties= */ Scala.map(Map.<String, String>of()),
        /* viewOriginalText= */ viewText);
  }
}
