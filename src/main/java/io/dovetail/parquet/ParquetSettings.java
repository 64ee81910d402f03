package io.dovetail.parquet;

import io.dovetail.compat.Scala;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/** The settings for Spark's Parquet code. They are the same whatever a session has set. */
public final class ParquetSettings {
  /** The form in which we write. Shared: do not change it. */
  public static final SQLConf FORMAT = createFormatSettings();

  private ParquetSettings() {}

  public static Configuration forWriting(StructType schema) {
    Configuration conf = new Configuration(/* loadDefaults= */ false);
    Scala.map(FORMAT.getAllConfs()).forEach(conf::set);
    ParquetWriteSupport.setSchema(schema, conf);
    return conf;
  }

  public static Configuration forReading(StructType columns) {
    Configuration conf = new Configuration(/* loadDefaults= */ false);
    conf.set(ParquetInputFormat.READ_SUPPORT_CLASS, ParquetReadSupport.class.getName());
    conf.set(ParquetReadSupport.SPARK_ROW_REQUESTED_SCHEMA(), columns.json());
    conf.setBoolean(SQLConf.CASE_SENSITIVE().key(), false);
    conf.setBoolean(SQLConf.PARQUET_BINARY_AS_STRING().key(), false);
    conf.setBoolean(SQLConf.PARQUET_INT96_AS_TIMESTAMP().key(), true);
    conf.setBoolean(SQLConf.PARQUET_INFER_TIMESTAMP_NTZ_ENABLED().key(), true);
    conf.setBoolean(SQLConf.LEGACY_PARQUET_NANOS_AS_LONG().key(), false);
    return conf;
  }

  private static SQLConf createFormatSettings() {
    SQLConf conf = new SQLConf();
    conf.setConfString(SQLConf.PARQUET_OUTPUT_TIMESTAMP_TYPE().key(), "TIMESTAMP_MICROS");
    conf.setConfString(SQLConf.PARQUET_REBASE_MODE_IN_WRITE().key(), "CORRECTED");
    conf.setConfString(SQLConf.PARQUET_WRITE_LEGACY_FORMAT().key(), "false");
    conf.setConfString(SQLConf.PARQUET_FIELD_ID_WRITE_ENABLED().key(), "false");
    conf.setConfString(SQLConf.PARQUET_ANNOTATE_VARIANT_LOGICAL_TYPE().key(), "false");
    return conf;
  }
}
