package io.dovetail.plan;

import org.apache.spark.sql.catalyst.trees.TreeNodeTag;

/** Names by which analysis recognises our statements among Spark's own plan nodes. */
public final class Markers {
  /** The option, set to {@code true}, on the target of an INSERT that was written as PUT. */
  public static final String PUT = "__dovetail_put";

  /** The option on the target of a PUT whose rows are a stream's events. */
  public static final String EVENTS = "__dovetail_events";

  /**
   * The function that is the whole condition of an UPDATE or DELETE with further relations. Its
   * argument is the scalar subquery {@code SELECT 1 FROM relations [WHERE condition]}.
   */
  public static final String FROM = "__dovetail_from";

  /**
   * The function that is the whole condition of {@code DELETE FROM t query}. Its argument is the
   * query, as a scalar subquery.
   */
  public static final String KEYS = "__dovetail_keys";

  /**
   * The function around the column list and the values of {@code SET (a, b) = ...}. After parsing,
   * it is one field of a row subquery: its arguments are the subquery and the field's ordinal.
   */
  public static final String ROW = "__dovetail_row";

  /** The columns of a stream's events that hold their {@link Write.Extra#ARRIVAL} and origin. */
  public static final String ARRIVAL = "__dovetail_arrival";

  public static final String ORIGIN = "__dovetail_origin";

  /** The tag on a statement of Spark's or Delta's that our rules must not take over. */
  public static final TreeNodeTag<Boolean> STANDARD = new TreeNodeTag<>("dovetail_standard");

  /** The tag on a TRUNCATE that was written with IF EXISTS. */
  public static final TreeNodeTag<Boolean> IF_EXISTS = new TreeNodeTag<>("dovetail_if_exists");

  /** The tag on the Sort that stands for {@code sej}. Planning passes it on to the Join. */
  public static final TreeNodeTag<Boolean> SORTED_JOIN = new TreeNodeTag<>("dovetail_sorted_join");

  private Markers() {}
}
