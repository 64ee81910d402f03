package io.dovetail.execution;

import io.dovetail.WritePath;
import org.apache.spark.sql.classic.SparkSession;

class BucketWriterBehaviourTest extends WriteBehaviour {
  @Override
  protected SparkSession newSession() {
    return WritePath.BUCKET_WRITER.session();
  }
}
