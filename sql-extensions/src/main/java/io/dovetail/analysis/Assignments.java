package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;
import static java.util.Objects.requireNonNull;

import io.dovetail.analysis.ColumnValues.Fields;
import io.dovetail.compat.Expressions;
import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.plan.Markers;
import io.dovetail.plan.PendingWrite;
import io.dovetail.plan.TargetRows;
import io.dovetail.plan.Write;
import io.dovetail.plan.WriteRows;
import io.dovetail.plan.WriteTarget;
import io.dovetail.table.ColumnTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The SET clause of an UPDATE. */
final class Assignments implements PendingWrite.Continuation {
  /** A column, and the struct fields below it that lead to what is assigned. */
  private record Path(List<Integer> steps, StructField field) {}

  private final WriteTarget target;
  private final ColumnTable table;
  private final Fields structMatching =
      (Boolean) SQLConf.get().getConf(DeltaSQLConf.DELTA_RESOLVE_MERGE_UPDATE_STRUCTS_BY_NAME())
          ? Fields.BY_NAME
          : Fields.BY_POSITION;
  private final List<Path> paths = new ArrayList<>();
  private final List<NamedExpression> values = new ArrayList<>();

  /** For each path, takes its value from the resolved right-hand sides. */
  private final List<Function<List<Attribute>, Expression>> extractors = new ArrayList<>();

  /**
   * Resolves the assigned columns.
   *
   * @param names what may qualify them: the target's alias, or its full name
   */
  Assignments(WriteTarget target, List<List<String>> names, List<Assignment> assignments) {
    this.target = target;
    this.table = target.table();
    for (Assignment assignment : assignments) {
      Path path =
          CurrentOrigin.withOrigin(
              assignment.value().origin(), () -> resolve(Names.ofColumn(assignment.key()), names));
      for (Path earlier : paths) {
        int shared = Math.min(earlier.steps().size(), path.steps().size());
        if (earlier.steps().subList(0, shared).equals(path.steps().subList(0, shared))) {
          throw WriteErrors.repeatedColumn(table, path.field().name());
        }
      }
      paths.add(path);
      boolean isDefault =
          assignment.value() instanceof UnresolvedAttribute word
              && ResolveDefaultColumns.isExplicitDefaultColumn(word)
              && Names.find(table.schema(), word.name()).isEmpty();
      Expression value = isDefault ? ColumnValues.defaultOf(path.field()) : assignment.value();
      addValue(value);
    }
  }

  /** The fields of a row subquery are adjacent, and share the value of the first. */
  private void addValue(Expression value) {
    Optional<Integer> field = findRowField(value);
    if (field.orElse(0) == 0) {
      values.add(
          Expressions.named(
              "__value" + values.size(), field.isPresent() ? value.children().head() : value));
    }
    int index = values.size() - 1;
    extractors.add(given ->
        field.isPresent()
            ? new GetStructField(given.get(index), field.get(), Scala.none())
            : given.get(index));
  }

  /** The ordinal, if the value is one field of the subquery in {@code SET (a, b) = (query)}. */
  static Optional<Integer> findRowField(Expression value) {
    return value instanceof UnresolvedFunction call
            && list(call.nameParts()).equals(List.of(Markers.ROW))
            && call.arguments().last() instanceof Literal ordinal
        ? Optional.of((Integer) ordinal.value())
        : Optional.empty();
  }

  /** The right-hand sides, to be resolved against all that the statement reads. */
  List<NamedExpression> values() {
    return values;
  }

  private Path resolve(List<String> written, List<List<String>> names) {
    for (int qualifiers = Math.min(written.size() - 1, 3); qualifiers >= 0; qualifiers--) {
      List<String> qualifier = written.subList(0, qualifiers);
      if (names.stream().anyMatch(name -> Names.endsWith(name, qualifier))) {
        Optional<Path> path = follow(written.subList(qualifiers, written.size()));
        if (path.isPresent()) {
          return path.get();
        }
      }
    }
    String column = String.join(".", written);
    boolean ours =
        written.size() == 1
            || Names.find(table.schema(), written.get(written.size() - 1)).isEmpty();
    throw ours
        ? WriteErrors.unknownColumn(table, column)
        : WriteErrors.notTheTarget(column, String.join(".", names.get(0)));
  }

  private Optional<Path> follow(List<String> names) {
    List<Integer> steps = new ArrayList<>();
    DataType type = table.schema();
    StructField field = null;
    for (String name : names) {
      Optional<Integer> step =
          type instanceof StructType struct ? Names.find(struct, name) : Optional.empty();
      if (step.isEmpty()) {
        return Optional.empty();
      }
      steps.add(step.get());
      field = ((StructType) type).apply(step.get());
      type = field.dataType();
    }
    return Optional.of(new Path(steps, requireNonNull(field)));
  }

  @Override
  public LogicalPlan finish(LogicalPlan resolved) {
    TargetChecks.check(resolved);
    List<Attribute> given = Plans.output(resolved);
    TargetRows mark = TargetRows.in(resolved);
    ColumnValues columns = new ColumnValues(table);
    Map<Integer, Map<List<Integer>, Expression>> byColumn = new TreeMap<>();
    List<Attribute> partlyKept = new ArrayList<>();
    for (int i = 0; i < paths.size(); i++) {
      List<Integer> steps = paths.get(i).steps();
      byColumn
          .computeIfAbsent(steps.get(0), column -> new HashMap<>())
          .put(steps.subList(1, steps.size()), extractors.get(i).apply(given));
      Attribute old = mark.columns().get(steps.get(0));
      if (steps.size() > 1 && !partlyKept.contains(old)) {
        partlyKept.add(old);
      }
    }
    List<NamedExpression> stored = new ArrayList<>();
    byColumn.forEach((column, parts) -> {
      Expression value =
          combine(table.schema().apply(column), mark.columns().get(column), List.of(), parts);
      stored.add(columns.store(column, value, structMatching));
    });
    LogicalPlan query = Plans.project(stored, TargetRows.replace(resolved, mark, partlyKept));
    return WriteRows.of(target, Write.of(Write.Kind.UPDATE, List.copyOf(byColumn.keySet())), query);
  }

  /** The new value at a path: what is assigned there, or the old one with new parts. */
  private Expression combine(
      StructField field, Expression old, List<Integer> at, Map<List<Integer>, Expression> parts) {
    Expression assigned = parts.get(at);
    if (assigned != null) {
      return at.isEmpty()
          ? assigned
          : new ColumnValues(table).cast(field.name(), assigned, field.dataType(), structMatching);
    }
    if (parts.keySet().stream()
        .noneMatch(path -> path.size() > at.size() && path.subList(0, at.size()).equals(at))) {
      return old;
    }
    StructType struct = (StructType) field.dataType();
    List<Expression> fields = new ArrayList<>();
    for (int i = 0; i < struct.size(); i++) {
      List<Integer> below = Stream.concat(at.stream(), Stream.of(i)).toList();
      fields.add(Literal.create(struct.apply(i).name(), DataTypes.StringType));
      fields.add(combine(struct.apply(i), new GetStructField(old, i, Scala.none()), below, parts));
    }
    return new CreateNamedStruct(seq(fields));
  }
}
