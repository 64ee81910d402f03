package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.MetadataBuilder;
import scala.collection.immutable.Seq;

/**
 * DolphinDB's naming of a join's columns: the left ones, then the right ones without the keys, and
 * {@code <operand>_<column>} for a right column whose name the left also has.
 *
 * <p>Keys and the original names stay reachable as hidden columns, as those of Spark's USING join
 * do. Each is an alias of its own, since Spark may give a relation's columns new ids and would not
 * update the hidden list.
 */
final class JoinColumns {
  /** In the metadata of a hidden column. */
  private static final String HIDDEN = "__dovetail_hidden";

  /** PySpark passes a DataFrame to SQL as a view with this prefix and a random name. */
  private static final String PYSPARK_VIEW_PREFIX = "_pyspark_";

  private static final String METADATA_COLUMN = "__metadata_col";
  private static final String QUALIFIED_ONLY = "__qualified_access_only";

  /** Makes Spark prefer any other column that a name matches. */
  private static final String SECOND_CHOICE = "__is_duplicate";

  private final boolean caseSensitive = SQLConf.get().caseSensitiveAnalysis();
  private final List<Attribute> left;
  private final List<Attribute> right;
  private final Optional<String> rightName;
  private final Set<String> leftNames;
  private final Set<String> taken;

  private JoinColumns(List<Attribute> left, List<Attribute> right, Optional<String> rightName) {
    this.rightName = rightName;
    this.left = left;
    this.right = right;
    this.leftNames = names(left);
    this.taken = names(right);
    taken.addAll(leftNames);
  }

  /** Names the output of a join whose first {@code leftCount} columns come from its left side. */
  static LogicalPlan name(
      LogicalPlan join,
      List<Attribute> columns,
      int leftCount,
      AttributeSet rightKeys,
      Optional<String> rightName) {
    return new JoinColumns(
            columns.subList(0, leftCount), columns.subList(leftCount, columns.size()), rightName)
        .project(join, rightKeys);
  }

  /** The alias or table name that all these columns share. A path is no name. */
  static Optional<String> operandName(List<Attribute> columns) {
    if (columns.stream().map(Attribute::qualifier).distinct().count() != 1) {
      return Optional.empty();
    }
    return Scala.optional(columns.get(0).qualifier().lastOption())
        .filter(name ->
            !name.contains("/")
                && !name.startsWith(PYSPARK_VIEW_PREFIX)
                && !name.startsWith(SubqueryAlias.generateSubqueryName("")));
  }

  /** The column without the marks that {@link #name} puts on a hidden one. */
  static Attribute unmarked(Attribute column) {
    if (!column.resolved() || !column.metadata().contains(HIDDEN)) {
      return column;
    }
    MetadataBuilder metadata = new MetadataBuilder().withMetadata(column.metadata());
    List.of(HIDDEN, METADATA_COLUMN, QUALIFIED_ONLY, SECOND_CHOICE).forEach(metadata::remove);
    return column.withMetadata(metadata.build());
  }

  private LogicalPlan project(LogicalPlan join, AttributeSet rightKeys) {
    // "right.*" lists hidden columns first, so all up to the last hidden one go into that list.
    int hiddenCount = right.size();
    while (hiddenCount > 0 && !isHidden(right.get(hiddenCount - 1), rightKeys)) {
      hiddenCount--;
    }
    List<NamedExpression> all = new ArrayList<>(left);
    List<NamedExpression> visible = new ArrayList<>();
    left.forEach(column -> visible.add(unmarked(column)));
    List<Attribute> hidden = new ArrayList<>();
    Set<String> bare = new HashSet<>(leftNames);
    List<Attribute> inherited = list(join.metadataOutput());
    inherited.stream()
        .filter(column -> !column.metadata().contains(QUALIFIED_ONLY))
        .forEach(column -> bare.add(fold(column.name())));
    for (Attribute column : right.subList(0, hiddenCount)) {
      Alias copy = alias(unmarked(column), column.name(), column.qualifier());
      Attribute unqualified = copy.toAttribute().withQualifier(seq());
      all.add(copy);
      hidden.add(
          mark(copy.toAttribute(), QUALIFIED_ONLY, clashes(column) ? SECOND_CHOICE : HIDDEN));
      if (!rightKeys.contains(column)) {
        visible.add(clashes(column) ? alias(unqualified, newName(column), seq()) : unqualified);
      } else if (bare.add(fold(column.name()))) {
        hidden.add(mark(unqualified, SECOND_CHOICE));
      }
    }
    all.addAll(right.subList(hiddenCount, right.size()));
    visible.addAll(right.subList(hiddenCount, right.size()));
    hidden.addAll(inherited);
    Project named = new Project(seq(visible), new Project(seq(all), join));
    named.setTagValue(Project.hiddenOutputTag(), seq(hidden));
    return named;
  }

  private boolean isHidden(Attribute column, AttributeSet rightKeys) {
    return rightKeys.contains(column) || clashes(column);
  }

  private boolean clashes(Attribute column) {
    return leftNames.contains(fold(column.name()));
  }

  private String newName(Attribute column) {
    String name =
        operandName(right)
                .map(resolved -> rightName.filter(resolved::equalsIgnoreCase).orElse(resolved))
                .orElseThrow(() -> JoinErrors.unnamedOperand(column.name()))
            + "_"
            + column.name();
    if (!taken.add(fold(name))) {
      throw JoinErrors.nameTaken(column.name(), name);
    }
    return name;
  }

  private Set<String> names(List<Attribute> columns) {
    return columns.stream()
        .map(column -> fold(column.name()))
        .collect(Collectors.toCollection(HashSet::new));
  }

  private String fold(String name) {
    return caseSensitive ? name : name.toLowerCase(Locale.ROOT);
  }

  private static Alias alias(Attribute column, String name, Seq<String> qualifier) {
    return new Alias(
        column,
        name,
        NamedExpression.newExprId(),
        qualifier,
        /* explicitMetadata= */ Scala.none(),
        /* nonInheritableMetadataKeys= */ seq());
  }

  private static Attribute mark(Attribute column, String... flags) {
    MetadataBuilder metadata =
        new MetadataBuilder()
            .withMetadata(column.metadata())
            .putBoolean(HIDDEN, true)
            .putString(METADATA_COLUMN, column.name());
    for (String flag : flags) {
      metadata.putBoolean(flag, true);
    }
    return column.withMetadata(metadata.build());
  }
}
