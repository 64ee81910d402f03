package io.dovetail.parquet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Delta's statistics for a file, taken from its Parquet footer. A bound that Delta's JSON form
 * cannot hold safely is left out, which readers take as unknown.
 */
public final class FileStatistics {

  private static final ObjectMapper EXACT =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();
  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

  /** A string that is shortened for an upper bound must still exceed the whole one. */
  private enum Side {
    LOWER,
    UPPER
  }

  private final Map<ColumnPath, Statistics<?>> columns = new HashMap<>();
  private final Set<ColumnPath> withoutBounds = new HashSet<>();

  private final int stringPrefixLength;

  private FileStatistics(int stringPrefixLength) {
    this.stringPrefixLength = stringPrefixLength;
  }

  public static String toJson(
      ParquetMetadata footer,
      StructType columns,
      int stringPrefixLength,
      @Nullable DeletionVectorDescriptor deletionVector) {
    FileStatistics statistics = new FileStatistics(stringPrefixLength);
    long rows = 0;
    for (BlockMetaData group : footer.getBlocks()) {
      rows += group.getRowCount();
      group.getColumns().forEach(statistics::add);
    }
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("numRecords", rows);
    statistics.writeFields(
        columns,
        List.of(),
        json.putObject("minValues"),
        json.putObject("maxValues"),
        json.putObject("nullCount"));
    return json.put("tightBounds", deletionVector == null).toString();
  }

  /**
   * The statistics of a file that gets a deletion vector. Delta's own method for this reads each
   * decimal bound as a DOUBLE, and the rounded bound can leave a stored value out.
   */
  public static String markWideBounds(String json) {
    if (json.endsWith("\"tightBounds\":false}")) {
      return json;
    }
    try {
      return ((ObjectNode) EXACT.readTree(json)).put("tightBounds", false).toString();
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void add(ColumnChunkMetaData chunk) {
    Statistics<?> found = chunk.getStatistics();
    if (!found.hasNonNullValue() && found.getNumNulls() != chunk.getValueCount()) {
      withoutBounds.add(chunk.getPath());
    }
    if (!found.isNumNullsSet()) {
      withoutBounds.add(chunk.getPath());
      columns.put(chunk.getPath(), found);
      return;
    }
    Statistics<?> total =
        columns.computeIfAbsent(
            chunk.getPath(), path -> Statistics.createStats(chunk.getPrimitiveType()));
    if (total.isNumNullsSet()) {
      total.mergeStatistics(found);
    }
  }

  private void writeFields(
      StructType fields, List<String> parent, ObjectNode min, ObjectNode max, ObjectNode nulls) {
    for (StructField field : fields.fields()) {
      String name = field.name();
      List<String> names = Stream.concat(parent.stream(), Stream.of(name)).toList();
      if (field.dataType() instanceof StructType struct) {
        writeFields(struct, names, min.putObject(name), max.putObject(name), nulls.putObject(name));
        continue;
      }
      ColumnPath path = ColumnPath.get(names.toArray(String[]::new));
      Statistics<?> found = columns.get(path);
      if (found == null || !found.isNumNullsSet()) {
        continue;
      }
      nulls.put(name, found.getNumNulls());
      if (found.hasNonNullValue() && !withoutBounds.contains(path) && isPlain(found.type())) {
        Optional<JsonNode> minBound =
            formatBound(field.dataType(), found.genericGetMin(), Side.LOWER);
        Optional<JsonNode> maxBound =
            formatBound(field.dataType(), found.genericGetMax(), Side.UPPER);
        if (minBound.isPresent() && maxBound.isPresent()) {
          min.set(name, minBound.get());
          max.set(name, maxBound.get());
        }
      }
    }
  }

  /** Chunks copied from Spark's own files may hold timestamps in another unit. */
  private static boolean isPlain(PrimitiveType type) {
    return type.getPrimitiveTypeName() != PrimitiveTypeName.INT96
        && !(type.getLogicalTypeAnnotation()
                instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation timestamp
            && timestamp.getUnit() != LogicalTypeAnnotation.TimeUnit.MICROS);
  }

  /** One bound as JSON. */
  private Optional<JsonNode> formatBound(DataType type, Object value, Side side) {
    JsonNodeFactory json = JsonNodeFactory.instance;
    if (type instanceof IntegralType) {
      return Optional.of(json.numberNode(((Number) value).longValue()));
    }
    if (type instanceof DoubleType || type instanceof FloatType) {
      double number = ((Number) value).doubleValue();
      // The footer does not tell the sign of a zero, and a tight bound must be a stored value.
      return Double.isFinite(number) && number != 0
          ? Optional.of(json.numberNode(number))
          : Optional.empty();
    }
    if (type instanceof DecimalType decimal) {
      BigInteger unscaled =
          value instanceof Binary bytes
              ? new BigInteger(bytes.getBytes())
              : BigInteger.valueOf(((Number) value).longValue());
      return Optional.of(new DecimalNode(new BigDecimal(unscaled, decimal.scale())));
    }
    if (type instanceof StringType string && string.isUTF8BinaryCollation()) {
      return formatString((Binary) value, side).map(json::textNode);
    }
    return formatDatetime(type, value).map(json::textNode);
  }

  private Optional<String> formatString(Binary value, Side side) {
    if (stringPrefixLength < 1 || !UTF8String.fromBytes(value.getBytes()).isValid()) {
      return Optional.empty();
    }
    int[] characters =
        value.toStringUsingUTF8().codePoints().limit(stringPrefixLength + 1L).toArray();
    if (characters.length <= stringPrefixLength) {
      return Optional.of(value.toStringUsingUTF8());
    }
    int last = characters[stringPrefixLength - 1] + (side == Side.UPPER ? 1 : 0);
    characters[stringPrefixLength - 1] = last;
    return Character.isValidCodePoint(last) && Character.getType(last) != Character.SURROGATE
        ? Optional.of(new String(characters, 0, stringPrefixLength))
        : Optional.empty();
  }

  /** Timestamps are cut to milliseconds, as the protocol says; readers allow for it. */
  private static Optional<String> formatDatetime(DataType type, Object value) {
    if (type instanceof DateType) {
      return Optional.of(LocalDate.ofEpochDay((Integer) value))
          .filter(date -> hasFourDigits(date.getYear()))
          .map(LocalDate::toString);
    }
    if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      return Optional.of(DateTimeUtils.microsToLocalDateTime((Long) value))
          .filter(time -> hasFourDigits(time.getYear()))
          .map(time -> MILLIS.format(time) + (type instanceof TimestampType ? "Z" : ""));
    }
    return Optional.empty();
  }

  private static boolean hasFourDigits(int year) {
    return year >= 1 && year <= 9999;
  }
}
