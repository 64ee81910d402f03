package io.dovetail.parser;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.PositionalParameterContext;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Repairs the order of positional arguments. {@code SparkSession.sql} of Spark 4.1.2 passes them
 * through a hash map, so five or more reach the parser shuffled and would land in the wrong
 * columns. Whether the running Spark does so is found out once, with a call of our own.
 */
final class ArgumentOrder {
  /** The text of that call. The parser answers it with {@link #echo}. */
  static final String PROBE = "__dovetail_argument_order";

  private static final int FIRST_SHUFFLED_COUNT = 5;
  private static volatile @Nullable Boolean shuffled;

  private ArgumentOrder() {}

  static ParameterContext restore(ParameterContext context) {
    if (!(context instanceof PositionalParameterContext positional)
        || positional.params().size() < FIRST_SHUFFLED_COUNT
        || !sparkShuffles()) {
      return context;
    }
    List<Expression> received = list(positional.params());
    List<Integer> order = hashOrder(received.size());
    List<Expression> restored = new ArrayList<>(received);
    for (int i = 0; i < received.size(); i++) {
      restored.set(order.get(i), received.get(i));
    }
    return new PositionalParameterContext(seq(restored));
  }

  /** An empty relation with a column named after each argument, in the order of arrival. */
  static LogicalPlan echo(Parameters parameters) {
    StructType schema = new StructType();
    for (Expression value : parameters.positional()) {
      schema = schema.add(value.sql(), DataTypes.IntegerType);
    }
    return new LocalRelation(
        seq(Scala.<Attribute>list(DataTypeUtils.toAttributes(schema))),
        seq(),
        /* isStreaming= */ false,
        /* stream= */ Scala.none());
  }

  private static boolean sparkShuffles() {
    Boolean known = shuffled;
    if (known == null) {
      Object[] arguments = IntStream.range(0, FIRST_SHUFFLED_COUNT).boxed().toArray();
      String[] arrived = SparkSession.active().sql(PROBE, arguments).columns();
      known =
          Arrays.stream(arrived).map(Integer::valueOf).toList().equals(hashOrder(arrived.length));
      shuffled = known;
    }
    return known;
  }

  /** The order in which Spark's map holds this many arguments. */
  private static List<Integer> hashOrder(int count) {
    Map<String, Integer> byName = new LinkedHashMap<>();
    for (int i = 0; i < count; i++) {
      byName.put("_pos_" + i, i);
    }
    return list(Scala.map(byName).values());
  }
}
