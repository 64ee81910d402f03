package io.dovetail.parquet;

import java.io.IOException;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.SpecializedGettersReader;
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport;
import org.apache.spark.sql.execution.datasources.parquet.SparkToParquetSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;

/** Encodes a column of any type, as Spark's own Parquet writer does. */
public final class SparkEncoder implements ColumnEncoder {
  /** By default Parquet lets 100 to 10,000 rows into a page before it checks the size. */
  private static final int MAX_ROWS_BETWEEN_SIZE_CHECKS = 128;

  private final ParquetWriteSupport support;
  private final ColumnChunkPageWriteStore pages;
  private final ColumnWriteStore columns;
  private final RecordConsumer consumer;
  private final DataType type;
  private final Object[] value = new Object[1];
  private final InternalRow single = new GenericInternalRow(value);

  SparkEncoder(StructField column, BytesInputCompressor compressor) {
    type =
        column.dataType() instanceof UserDefinedType<?> custom
            ? custom.sqlType()
            : column.dataType();
    support = SQLConf.withExistingConf(ParquetSettings.FORMAT, ParquetWriteSupport::new);
    MessageType schema =
        support.init(ParquetSettings.forWriting(new StructType().add(column))).getSchema();
    ParquetProperties properties =
        ParquetProperties.builder()
            .withPageRowCountLimit(PAGE_ROWS)
            .withMinRowCountForPageSizeCheck(1)
            .withMaxRowCountForPageSizeCheck(MAX_ROWS_BETWEEN_SIZE_CHECKS)
            .withDictionaryPageSize(
                Math.min(
                    ParquetProperties.DEFAULT_DICTIONARY_PAGE_SIZE,
                    Codecs.getMaxDictionaryBytes(compressor.getCodecName())))
            .build();
    pages = ParquetOutput.createPageStore(compressor, schema);
    columns = properties.newColumnWriteStore(schema, pages, pages);
    consumer = new ColumnIOFactory().getColumnIO(schema).getRecordWriter(columns);
    support.prepareForWrite(consumer);
  }

  public static MessageType toParquetSchema(StructType schema) {
    return new SparkToParquetSchemaConverter(ParquetSettings.FORMAT).convert(schema);
  }

  @Override
  public void write(RowChunk rows, int field, int from, int to) {
    for (int row = from; row < to; row++) {
      writeValue(rows.getRow(row), field);
    }
  }

  @Override
  public void write(ColumnVector values, int from, int to) {
    ColumnarArray each = new ColumnarArray(values, 0, to);
    for (int row = from; row < to; row++) {
      writeValue(each, row);
    }
  }

  private void writeValue(SpecializedGetters values, int ordinal) {
    value[0] =
        values.isNullAt(ordinal)
            ? null
            : SpecializedGettersReader.read(
                values, ordinal, type, /* handleNull= */ true, /* handleUserDefinedType= */ true);
    support.write(single);
  }

  @Override
  public long getBufferedBytes() {
    return columns.getBufferedSize();
  }

  @Override
  public void flushTo(ParquetFileWriter file) throws IOException {
    consumer.flush();
    columns.flush();
    pages.flushToFileWriter(file);
    columns.close();
  }
}
