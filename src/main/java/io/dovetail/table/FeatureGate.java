package io.dovetail.table;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.Singletons;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.delta.ColumnWithDefaultExprUtils;
import org.apache.spark.sql.delta.DeltaConfigs;
import org.apache.spark.sql.delta.GeneratedColumn;
import org.apache.spark.sql.delta.TableFeature;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.actions.Protocol;

/** The table features that our scan and writer support. An unknown feature is unsupported. */
final class FeatureGate {
  /** Features that need nothing of us, or that Delta's commit and our row checks cover. */
  private static final Set<String> SUPPORTED =
      Set.of(
          "allowColumnDefaults",
          "appendOnly",
          "checkConstraints",
          "checkpointProtection",
          "deletionVectors",
          "domainMetadata",
          "inCommitTimestamp",
          "invariants",
          "timestampNtz",
          "v2Checkpoint",
          "vacuumProtocolCheck");

  private FeatureGate() {}

  /** Why the table is left to Delta, if it is. */
  static Optional<String> getUnsupportedReason(Protocol protocol, Metadata metadata) {
    if (!ColumnTable.isColumnTable(metadata)) {
      return Optional.of("it is a plain Delta table");
    }
    if (TableOptions.storedIn(metadata).hasNewerFormat()) {
      return Optional.of("its table format is newer than this release");
    }
    if (metadata.partitionColumns().nonEmpty()) {
      return Optional.of("it is partitioned");
    }
    if (!Singletons.hasDeletionVectors(protocol)
        || !(Boolean) DeltaConfigs.ENABLE_DELETION_VECTORS_CREATION().fromMetaData(metadata)) {
      return Optional.of("its deletion vectors are off");
    }
    return list(protocol.implicitlyAndExplicitlySupportedFeatures()).stream()
        .map(TableFeature::name)
        .filter(feature -> !SUPPORTED.contains(feature) && isInUse(feature, metadata))
        .sorted()
        .findFirst()
        .map(feature -> "it uses " + feature);
  }

  /** Old protocol versions imply features that a table need not use. */
  private static boolean isInUse(String feature, Metadata metadata) {
    return switch (feature) {
      case "changeDataFeed" -> (Boolean) DeltaConfigs.CHANGE_DATA_FEED().fromMetaData(metadata);
      case "columnMapping" -> !metadata.columnMappingMode().name().equals("none");
      case "generatedColumns" -> GeneratedColumn.hasGeneratedColumns(metadata.schema());
      case "identityColumns" -> ColumnWithDefaultExprUtils.hasIdentityColumn(metadata.schema());
      default -> true;
    };
  }
}
