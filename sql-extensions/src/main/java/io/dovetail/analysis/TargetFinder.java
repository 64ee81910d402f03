package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import com.google.common.collect.Sets;
import io.dovetail.compat.LogicalNode;
import io.dovetail.compat.Plans;
import io.dovetail.plan.TargetRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedSubqueryColumnAliases;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LateralJoin;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;

/**
 * Decides which relation an UPDATE or DELETE with a FROM clause changes. T-SQL repeats the target
 * in FROM; PostgreSQL leaves it out.
 */
final class TargetFinder {
  /**
   * The outcome.
   *
   * @param relations all that the statement reads, with the target marked
   * @param relation the target, resolved
   * @param alias the target's alias, if it has one
   */
  record Found(LogicalPlan relations, LogicalPlan relation, Optional<String> alias) {}

  /** A relation in FROM, outside any subquery. */
  private record Occurrence(LogicalPlan node, LogicalPlan relation, Optional<String> alias) {
    boolean isCalled(String name) {
      return alias.filter(own -> Names.same(own, name)).isPresent();
    }
  }

  private final Tables tables;
  private final LogicalPlan from;
  private final List<Occurrence> occurrences = new ArrayList<>();

  /** The occurrences beneath an operator that may not pass on the identity of their rows. */
  private final Set<Occurrence> readOnly = Sets.newIdentityHashSet();

  TargetFinder(Tables tables, LogicalPlan from) {
    this.tables = tables;
    this.from = from;
    collect(from);
  }

  /** A target with nothing else to read. */
  static Found alone(Tables tables, LogicalPlan written) {
    LogicalPlan resolved = tables.resolve(written);
    return new Found(new TargetRows(resolved), resolved, aliasOf(written));
  }

  /**
   * Applies the rules in order.
   *
   * @param written the table after UPDATE or DELETE, with its alias
   */
  Found find(LogicalPlan written, Mentions mentions) {
    Optional<String> alias = aliasOf(written);
    LogicalPlan named = alias.isPresent() ? written.children().head() : written;
    List<String> name =
        named instanceof UnresolvedRelation relation
            ? list(relation.multipartIdentifier())
            : List.of();
    if (name.size() == 1 && alias.isEmpty()) {
      Optional<Occurrence> declared = first(occurrences, each -> each.isCalled(name.get(0)));
      if (declared.isPresent()) {
        return mark(declared.get());
      }
    }
    Found outside = alone(tables, written);
    Optional<Path> location = tables.location(outside.relation());

    List<Occurrence> copies =
        occurrences.stream()
            .filter(each ->
                location.isPresent()
                    && location.equals(tables.location(tables.resolve(unwrap(each.relation())))))
            .toList();
    Optional<Occurrence> chosen =
        alias.isPresent()
            ? first(copies, each -> each.isCalled(alias.get()))
            : first(copies, each -> each.alias().filter(mentions::assignsThrough).isPresent())
                .or(() -> first(copies, each -> each.alias().isEmpty()));
    if (chosen.isPresent()) {
      return mark(chosen.get());
    }
    String table = name.isEmpty() ? "the table" : name.get(name.size() - 1);
    if (alias.isPresent() || copies.isEmpty() || mentions.refersTo(table)) {
      return new Found(Plans.crossJoin(outside.relations(), from), outside.relation(), alias);
    }
    if (copies.size() > 1) {
      throw WriteErrors.ambiguousTarget(table);
    }
    return mark(copies.get(0));
  }

  /** The table beneath TABLESAMPLE or a column list. Such a copy can be read, and not changed. */
  private static LogicalPlan unwrap(LogicalPlan relation) {
    LogicalPlan inner = relation;
    while (isWrapper(inner) || (isWrapper(relation) && inner instanceof SubqueryAlias)) {
      inner = inner.children().head();
    }
    return inner;
  }

  private static boolean isWrapper(LogicalPlan node) {
    return node instanceof UnresolvedSubqueryColumnAliases || node instanceof Sample;
  }

  private static Optional<Occurrence> first(List<Occurrence> among, Predicate<Occurrence> test) {
    return among.stream().filter(test).findFirst();
  }

  private static Optional<String> aliasOf(LogicalPlan relation) {
    return relation instanceof SubqueryAlias alias ? Optional.of(alias.alias()) : Optional.empty();
  }

  private void collect(LogicalPlan node) {
    // A Filter among the relations is a join function's filter on one operand.
    if (isJoin(node)
        || node instanceof Filter
        || (node instanceof SubqueryAlias alias && isJoin(alias.child()))) {
      list(node.children()).forEach(this::collect);
    } else if (node instanceof SubqueryAlias alias) {
      occurrences.add(new Occurrence(node, alias.child(), Optional.of(alias.alias())));
    } else if (node instanceof Sample sample && sample.child() instanceof SubqueryAlias alias) {
      occurrences.add(new Occurrence(node, node, Optional.of(alias.alias())));
    } else {
      occurrences.add(new Occurrence(node, node, Optional.empty()));
      if (!isWrapper(node)) {
        collectReadOnly(node);
      }
    }
  }

  /**
   * A subquery always has an alias, so this node is an operator of FROM, such as UNPIVOT. If the
   * target beneath it went unnoticed, a second copy would be cross-joined, and every row changed.
   */
  private void collectReadOnly(LogicalPlan operator) {
    int firstIndex = occurrences.size();
    list(operator.children()).forEach(this::collect);
    readOnly.addAll(occurrences.subList(firstIndex, occurrences.size()));
  }

  private static boolean isJoin(LogicalPlan node) {
    return node instanceof Join
        || node instanceof LateralJoin
        || node instanceof Generate
        || node instanceof LogicalNode;
  }

  private Found mark(Occurrence target) {
    if (isWrapper(target.relation()) || readOnly.contains(target)) {
      throw WriteErrors.wrappedTarget();
    }
    return new Found(mark(from, target.node()), tables.resolve(target.relation()), target.alias());
  }

  /** Equal relations can stand side by side, so the one to mark is found by identity. */
  @SuppressWarnings("ReferenceEquality")
  private static LogicalPlan mark(LogicalPlan node, LogicalPlan target) {
    return node == target
        ? new TargetRows(node)
        : node.withNewChildren(
            seq(list(node.children()).stream().map(child -> mark(child, target)).toList()));
  }
}
