package io.dovetail.table;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.delta.ColumnWithDefaultExprUtils;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.sources.DeltaSourceUtils;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The definition of a column table. Columns are named by their position in the schema.
 *
 * @param name for messages
 * @param key empty if the table has none
 * @param bucketColumns hashed to pick a bucket; empty if the table has no buckets
 * @param sequence the one sequence column, or empty
 * @param compression empty if the table names no codec
 */
public record ColumnTable(
    String name,
    StructType schema,
    List<Integer> key,
    List<Integer> bucketColumns,
    int buckets,
    List<Integer> sequence,
    String compression)
    implements Serializable {

  public static boolean isColumnTable(Metadata metadata) {
    return metadata.configuration().keysIterator().exists(TableOptions::isOption);
  }

  /** A plain Delta table comes out as one with no key and no buckets. */
  public static ColumnTable of(String name, Metadata metadata) {
    TableOptions options = TableOptions.storedIn(metadata);
    if (!options.isEmpty() && options.get(TableOptions.COMPRESSION).isEmpty()) {
      Scala.optional(metadata.configuration().get("delta.parquet.compression.codec"))
          .ifPresent(codec -> options.add(TableOptions.COMPRESSION, codec));
    }
    return define(name, metadata.schema(), options);
  }

  /** Empty if a writer without the extension has left options that do not fit the columns. */
  public static Optional<ColumnTable> parseIfValid(String name, Metadata metadata) {
    try {
      return Optional.of(of(name, metadata));
    } catch (Exception e) {
      if (e instanceof DovetailAnalysisException) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public static ColumnTable define(String name, StructType schema, TableOptions options) {
    Function<String, List<Integer>> columns =
        option -> ColumnList.resolve(option, options.get(option).orElse(""), schema);
    List<Integer> key = columns.apply(TableOptions.KEY_COLUMNS);
    List<Integer> hashed = columns.apply(TableOptions.PARTITION_BY);
    List<Integer> sequence = columns.apply(TableOptions.SEQUENCE_COLUMN);
    if (!sequence.isEmpty()
        && (sequence.size() > 1 || key.isEmpty() || key.containsAll(sequence))) {
      throw TableErrors.badOption(
          TableOptions.SEQUENCE_COLUMN,
          options.get(TableOptions.SEQUENCE_COLUMN).orElseThrow(),
          "one column outside the key of a table with key_columns");
    }
    return new ColumnTable(
        name,
        schema,
        key,
        hashed.isEmpty() ? key : hashed,
        options.buckets(),
        sequence,
        options.get(TableOptions.COMPRESSION).orElse("").toLowerCase(Locale.ROOT));
  }

  /** Whether rows that fit one definition fit the other. The layout may differ. */
  public boolean hasSameRulesAs(ColumnTable other) {
    return schema.equals(other.schema) && key.equals(other.key) && sequence.equals(other.sequence);
  }

  public boolean hasKey() {
    return !key.isEmpty();
  }

  public boolean isBucketed() {
    return !bucketColumns.isEmpty();
  }

  /** Whether a key says which bucket its row is in. */
  public boolean keyFixesBucket() {
    return hasKey() && key.containsAll(bucketColumns);
  }

  /** The order of every file: the bucket columns, then the rest of the key. */
  public List<Integer> sortColumns() {
    return Stream.concat(bucketColumns.stream(), key.stream()).distinct().toList();
  }

  /**
   * What the key index holds: the sort columns, then the sequence column if it is not one of them.
   */
  public List<Integer> indexColumns() {
    return Stream.concat(sortColumns().stream(), sequence.stream()).distinct().toList();
  }

  public List<Integer> allColumns() {
    return IntStream.range(0, schema.size()).boxed().toList();
  }

  /** Whether Delta computes the column: a generated or an identity column. */
  public boolean isGenerated(int column) {
    StructField field = schema.apply(column);
    return field.metadata().contains(DeltaSourceUtils.GENERATION_EXPRESSION_METADATA_KEY())
        || ColumnWithDefaultExprUtils.isIdentityColumn(field);
  }

  public boolean refusesNull(int column) {
    return !schema.apply(column).nullable() || key.contains(column) || sequence.contains(column);
  }

  public StructType select(List<Integer> columns) {
    return new StructType(columns.stream().map(schema::apply).toArray(StructField[]::new));
  }

  /** Picks some columns out of a list that has one item for each column of the table. */
  public static <T> List<T> pick(List<? extends T> row, List<Integer> columns) {
    return columns.stream().<T>map(row::get).toList();
  }

  /** The bucket of a row, from the values of its bucket columns. It is Spark's shuffle hash. */
  public Expression bucketOf(List<? extends Expression> values) {
    return new HashPartitioning(seq(values), buckets).partitionIdExpression();
  }

  /** The same, from a row that has the bucket columns in the given fields. */
  public BucketFunction bucketFunction(List<Integer> fields) {
    return new BucketFunction(select(bucketColumns), fields, buckets);
  }

  /** The text that a file's tag must hold for the file to be in this layout. */
  public String layout() {
    return isBucketed()
        ? "murmur3(%s) mod %d order(%s)"
            .formatted(describe(bucketColumns), buckets, describe(sortColumns()))
        : "none";
  }

  private String describe(List<Integer> columns) {
    return Arrays.stream(select(columns).fields())
        .map(field ->
            QuotingUtils.quoteIdentifier(field.name()) + " " + field.dataType().catalogString())
        .collect(Collectors.joining(","));
  }
}
