package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.ColumnDefinition;
import org.apache.spark.sql.catalyst.plans.logical.CreateTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.connector.expressions.Transform;
import scala.collection.immutable.Seq;

/** What Spark's four CREATE and REPLACE TABLE statements share. */
record TableStatement(
    LogicalPlan name,
    List<ColumnDefinition> columns,
    Seq<Transform> partitioning,
    TableSpecBase spec,
    Mode mode) {
  enum Mode {
    CREATE,
    CREATE_IF_ABSENT,
    REPLACE,
    CREATE_OR_REPLACE
  }

  /** Empty for any other node. */
  static Optional<TableStatement> of(LogicalPlan node) {
    if (node instanceof CreateTable it) {
      return Optional.of(
          new TableStatement(
              it.name(),
              list(it.columns()),
              it.partitioning(),
              it.tableSpec(),
              it.ignoreIfExists() ? Mode.CREATE_IF_ABSENT : Mode.CREATE));
    }
    if (node instanceof ReplaceTable it) {
      return Optional.of(
          new TableStatement(
              it.name(),
              list(it.columns()),
              it.partitioning(),
              it.tableSpec(),
              it.orCreate() ? Mode.CREATE_OR_REPLACE : Mode.REPLACE));
    }
    if (node instanceof CreateTableAsSelect it) {
      return Optional.of(
          new TableStatement(
              it.name(),
              List.of(),
              it.partitioning(),
              TableClauses.withWriterOptions(it.tableSpec(), Scala.map(it.writeOptions())),
              it.ignoreIfExists() ? Mode.CREATE_IF_ABSENT : Mode.CREATE));
    }
    if (node instanceof ReplaceTableAsSelect it) {
      return Optional.of(
          new TableStatement(
              it.name(),
              List.of(),
              it.partitioning(),
              TableClauses.withWriterOptions(it.tableSpec(), Scala.map(it.writeOptions())),
              it.orCreate() ? Mode.CREATE_OR_REPLACE : Mode.REPLACE));
    }
    return Optional.empty();
  }

  /** The statement with another definition, and with no partitions and no query. */
  LogicalPlan toPlan(List<ColumnDefinition> newColumns, TableSpecBase newSpec) {
    return switch (mode) {
      case CREATE, CREATE_IF_ABSENT ->
          new CreateTable(name, seq(newColumns), seq(), newSpec, mode == Mode.CREATE_IF_ABSENT);
      case REPLACE, CREATE_OR_REPLACE ->
          new ReplaceTable(name, seq(newColumns), seq(), newSpec, mode == Mode.CREATE_OR_REPLACE);
    };
  }
}
