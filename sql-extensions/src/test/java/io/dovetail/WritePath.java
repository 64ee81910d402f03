package io.dovetail;

import org.apache.spark.sql.classic.SparkSession;

/** The two ways in which a write can run. The behaviour suite runs on both. */
public enum WritePath {
  BUCKET_WRITER,
  /** The change data feed is a feature that the bucket writer leaves to Delta. */
  DELTA_MERGE;

  /** A new session in which column tables take this path. */
  public SparkSession session() {
    SparkSession spark = TestSpark.session();
    if (this == DELTA_MERGE) {
      spark.conf().set("spark.databricks.delta.properties.defaults.enableChangeDataFeed", "true");
    }
    return spark;
  }
}
