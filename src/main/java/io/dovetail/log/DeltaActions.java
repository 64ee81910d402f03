package io.dovetail.log;

import io.dovetail.compat.Scala;
import java.util.Map;
import org.apache.spark.sql.catalyst.plans.logical.DeltaMergeIntoClause;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.commands.MergeIntoCommand;
import scala.collection.immutable.Seq;

/** Builds Delta's log actions, whose constructors change with Delta. */
public final class DeltaActions {
  private DeltaActions() {}

  /** A CREATE or REPLACE operation as it is recorded when it comes with a query. */
  public static DeltaOperations.Operation asSelect(DeltaOperations.Operation operation) {
    if (operation instanceof DeltaOperations.CreateTable create) {
      return new DeltaOperations.CreateTable(
          create.metadata(), create.isManaged(), /* asSelect= */ true, create.clusterBy());
    }
    return operation instanceof DeltaOperations.ReplaceTable it
        ? new DeltaOperations.ReplaceTable(
            it.metadata(),
            it.isManaged(),
            it.orCreate(),
            /* asSelect= */ true,
            it.userMetadata(),
            it.clusterBy(),
            it.predicate(),
            it.isDynamicPartitionOverwrite(),
            it.canOverwriteSchema(),
            it.canMergeSchema(),
            it.isV1SaveAsTableOverwrite())
        : operation;
  }

  /** A MERGE as Delta's history records it. */
  public static DeltaOperations.Operation createMergeOperation(MergeIntoCommand command) {
    return DeltaOperations.Merge$.MODULE$.apply(
        Scala.some(command.condition()),
        toPredicates(command.matchedClauses()),
        toPredicates(command.notMatchedClauses()),
        toPredicates(command.notMatchedBySourceClauses()));
  }

  private static Seq<DeltaOperations.MergePredicate> toPredicates(
      Seq<? extends DeltaMergeIntoClause> clauses) {
    return Scala.seq(
        Scala.list(clauses).stream()
            .map(clause -> DeltaOperations.MergePredicate$.MODULE$.apply(clause))
            .toList());
  }

  public static Metadata withoutPartitions(Metadata table) {
    return new Metadata(
        table.id(),
        table.name(),
        table.description(),
        table.format(),
        table.schemaString(),
        /* partitionColumns= */ Scala.seq(),
        table.configuration(),
        table.createdTime());
  }

  public static Metadata withProperties(Metadata table, Map<String, String> properties) {
    return new Metadata(
        table.id(),
        table.name(),
        table.description(),
        table.format(),
        table.schemaString(),
        table.partitionColumns(),
        Scala.map(properties),
        table.createdTime());
  }
}
