package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.parquet.PhysicalSchema;
import io.dovetail.plan.Merge;
import io.dovetail.table.ColumnTable;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.DeltaMergeAction;
import org.apache.spark.sql.catalyst.plans.logical.DeltaMergeIntoClause;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.delta.CheckOverflowInTableWrite;
import org.apache.spark.sql.delta.commands.MergeIntoCommand;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.VarcharType;
import scala.collection.immutable.Seq;

/** Turns the clauses of Delta's resolved MERGE into whole rows of a column table. */
final class MergeClauses {
  private final ColumnTable table;
  private final MergeIntoCommand command;
  private final List<Attribute> stored;

  MergeClauses(ColumnTable table, MergeIntoCommand command) {
    this.table = table;
    this.command = command;
    // The source may read the table too, under the target's very attributes.
    this.stored = list(DataTypeUtils.toAttributes(PhysicalSchema.toStoredColumns(table.schema())));
  }

  Merge translate() {
    List<Merge.Clause> inserts = clauses(command.notMatchedClauses());
    return new Merge(
        stored,
        onStored(command.condition()),
        clauses(command.matchedClauses()),
        inserts,
        clauses(command.notMatchedBySourceClauses()),
        isUpsert() ? Optional.of(upsert(inserts.get(0).row())) : Optional.empty(),
        command);
  }

  private Attribute target(int column) {
    return command.target().output().apply(column);
  }

  private Expression onStored(Expression expression) {
    return Expressions.replace(expression, Plans.output(command.target()), stored);
  }

  private List<Merge.Clause> clauses(Seq<? extends DeltaMergeIntoClause> written) {
    return list(written).stream().map(this::clause).toList();
  }

  private Merge.Clause clause(DeltaMergeIntoClause written) {
    List<Expression> values = values(written);
    return new Merge.Clause(
        onStored(Scala.optional(written.condition()).orElse(Expressions.TRUE)),
        IntStream.range(0, values.size())
            .mapToObj(i -> toStore(i, onStored(values.get(i))))
            .toList());
  }

  /** A value that stays is not checked again: a sequence column may hold NULLs that predate it. */
  private Expression toStore(int column, Expression value) {
    return value.semanticEquals(stored.get(column))
        ? value
        : new ColumnValues(table).store(column, value, ColumnValues.Fields.BY_POSITION).child();
  }

  /** Delta has given every column a value, in the table's order, unless the clause deletes. */
  private static List<Expression> values(DeltaMergeIntoClause clause) {
    return list(clause.resolvedActions()).stream().map(DeltaMergeAction::expr).toList();
  }

  /** Whether each source row gives the same stored row, whether or not its key is there. */
  private boolean isUpsert() {
    if (!table.hasKey()
        || !table.sequence().isEmpty()
        || table.key().stream().anyMatch(i -> isDeclared(i, CharType.class))
        || command.matchedClauses().size() != 1
        || command.notMatchedClauses().size() != 1
        || command.notMatchedBySourceClauses().nonEmpty()) {
      return false;
    }
    DeltaMergeIntoClause update = command.matchedClauses().head();
    DeltaMergeIntoClause insert = command.notMatchedClauses().head();
    List<Expression> updated = values(update);
    List<Expression> inserted = values(insert);
    return update.condition().isEmpty()
        && insert.condition().isEmpty()
        && !updated.isEmpty()
        && matchesOnKeyOf(inserted)
        && table.allColumns().stream()
            .allMatch(i ->
                updated.get(i).semanticEquals(inserted.get(i))
                    || (table.key().contains(i) && updated.get(i).semanticEquals(target(i))));
  }

  /**
   * Storing pads a CHAR and may trim a VARCHAR, which may then equal a key that ON did not match.
   */
  private boolean isDeclared(int column, Class<? extends DataType> type) {
    return CharVarcharUtils.getRawType(table.schema().apply(column).metadata())
        .exists(type::isInstance);
  }

  private Merge.Upsert upsert(List<Expression> row) {
    List<Expression> given = values(command.notMatchedClauses().head());
    return new Merge.Upsert(
        row,
        table.key().stream()
            .filter(i -> isDeclared(i, VarcharType.class))
            .<Expression>map(i -> new Not(new EqualTo(row.get(i), given.get(i))))
            .reduce(Or::new));
  }

  /** Whether the ON condition says that the stored key is this row's, and no more. */
  private boolean matchesOnKeyOf(List<Expression> row) {
    List<Expression> conditions = Expressions.conjuncts(command.condition());
    return conditions.size() == table.key().size()
        && table.key().stream()
            .allMatch(
                i -> conditions.stream().anyMatch(each -> equates(each, target(i), row.get(i))));
  }

  private static boolean equates(Expression condition, Attribute column, Expression value) {
    if (!(condition instanceof EqualTo || condition instanceof EqualNullSafe)) {
      return false;
    }
    Expression left = Expressions.unwidened(condition.children().head());
    Expression right = Expressions.unwidened(condition.children().last());
    Expression given = Expressions.unwidened(beforeCheckedCast(value));
    return (left.semanticEquals(column) && right.semanticEquals(given))
        || (right.semanticEquals(column) && left.semanticEquals(given));
  }

  /** Such a cast keeps the number or fails. */
  private static Expression beforeCheckedCast(Expression value) {
    return value instanceof CheckOverflowInTableWrite checked
            && checked.child() instanceof Cast cast
            && Expressions.isAmongIntegers(cast)
        ? cast.child()
        : value;
  }
}
