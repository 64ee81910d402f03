package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import io.dovetail.table.ColumnList;
import io.dovetail.table.SettingRegistry;
import io.dovetail.table.TableErrors;
import io.dovetail.table.TableOperation;
import io.dovetail.table.TableOptions;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.catalyst.expressions.CheckConstraint;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.PrimaryKeyConstraint;
import org.apache.spark.sql.catalyst.expressions.TableConstraint;
import org.apache.spark.sql.catalyst.plans.logical.OptionList;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedTableSpec;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.Tuple2;

/** Sorts the OPTIONS, TBLPROPERTIES and constraints of a definition into ours and Delta's. */
final class TableClauses {
  /** Options of a writer that Spark has already used, or that a new table has no need of. */
  private static final Set<String> NOT_OF_THE_TABLE =
      Set.of("comment", "collation", "overwriteschema");

  private static final String CHECK = "delta.constraints.";

  private final UnresolvedTableSpec spec;
  private final TableOptions options;
  private final Map<String, String> properties = new TreeMap<>();
  private Option<String> location;

  TableClauses(UnresolvedTableSpec spec) {
    this.spec = spec;
    this.location = spec.location();
    this.options = TableOptions.splitFrom(Scala.map(spec.properties()), properties);
    for (Tuple2<String, Expression> option : list(spec.optionExpression().options())) {
      if (!(option._2() instanceof Literal value) || value.value() == null) {
        throw TableErrors.badOption(option._1(), String.valueOf(option._2()), "a constant");
      }
      CurrentOrigin.withOrigin(
          value.origin().line().isDefined() ? value.origin() : CurrentOrigin.get(),
          () -> {
            addOption(option._1(), value.toString());
            return value;
          });
    }
    // Named constraints come first, so that the names made up for the others avoid theirs.
    list(spec.constraints()).stream()
        .sorted(Comparator.comparing(each -> each.userProvidedName() == null))
        .forEach(this::addConstraint);
  }

  /** A definition with the options of a DataFrame writer among its OPTIONS. */
  static TableSpecBase withWriterOptions(TableSpecBase definition, Map<String, String> writer) {
    if (writer.isEmpty() || !(definition instanceof UnresolvedTableSpec spec)) {
      return definition;
    }
    List<Tuple2<String, Expression>> all = list(spec.optionExpression().options());
    writer.forEach((name, value) -> {
      if (isTableOption(name, value)) {
        all.add(new Tuple2<>(name, Literal.create(value, DataTypes.StringType)));
      }
    });
    return new UnresolvedTableSpec(
        spec.properties(),
        spec.provider(),
        new OptionList(seq(all)),
        spec.location(),
        spec.comment(),
        spec.collation(),
        spec.serde(),
        spec.external(),
        spec.constraints());
  }

  /** An option that only Delta's writer takes counts as one, and is then refused as unknown. */
  private static boolean isTableOption(String name, String value) {
    return name.equalsIgnoreCase("path")
        || TableOptions.isKnown(name)
        || (!NOT_OF_THE_TABLE.contains(name.toLowerCase(Locale.ROOT))
            && SettingRegistry.OPTIONS
                .getUnsupportedReason(Map.of(name, value), TableOperation.WRITE)
                .isPresent());
  }

  private void addOption(String name, String value) {
    if (name.equalsIgnoreCase("path")) {
      location = Scala.some(value);
    } else if (name.toLowerCase(Locale.ROOT).startsWith("delta.")) {
      properties.put(name, value);
    } else {
      options.add(name, value);
    }
  }

  private void addConstraint(TableConstraint constraint) {
    if (constraint instanceof PrimaryKeyConstraint key) {
      options.add(TableOptions.KEY_COLUMNS, ColumnList.format(list(key.columns())));
    } else if (constraint instanceof CheckConstraint check) {
      String name = check.userProvidedName() == null ? unusedCheckName() : check.userProvidedName();
      if (hasCheck(name)) {
        throw TableErrors.repeatedConstraint(name);
      }
      properties.put(CHECK + name.toLowerCase(Locale.ROOT), check.condition());
    } else {
      throw TableErrors.constraintRefused();
    }
  }

  private String unusedCheckName() {
    int number = properties.size() + 1;
    while (hasCheck("check_" + number)) {
      number++;
    }
    return "check_" + number;
  }

  private boolean hasCheck(String name) {
    return properties.keySet().stream().anyMatch((CHECK + name)::equalsIgnoreCase);
  }

  TableOptions options() {
    return options;
  }

  /** The properties that are not options of ours. */
  Map<String, String> properties() {
    return properties;
  }

  UnresolvedTableSpec forDelta(Map<String, String> allProperties) {
    return new UnresolvedTableSpec(
        Scala.map(allProperties),
        Scala.some("delta"),
        new OptionList(seq()),
        location,
        spec.comment(),
        spec.collation(),
        spec.serde(),
        spec.external(),
        /* constraints= */ seq());
  }
}
