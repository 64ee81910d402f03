package io.dovetail.storage;

import io.dovetail.compat.Scala;
import java.io.FileNotFoundException;
import java.io.Serializable;
import org.apache.hadoop.hdfs.BlockMissingException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.datasources.v2.FileDataSourceV2;
import org.apache.spark.sql.internal.SQLConf;

/** Reports and ignores the failures of a file read as Spark's file scan does. */
public final class ReadErrors {
  private static final String CONDITION = "FAILED_READ_FILE";

  /** The kinds of unreadable file that a query skips. */
  public record Tolerance(boolean missingFiles, boolean corruptFiles) implements Serializable {
    public static final Tolerance NONE = new Tolerance(false, false);

    public static Tolerance of(SQLConf conf) {
      return new Tolerance(
          (Boolean) conf.getConf(SQLConf.IGNORE_MISSING_FILES()),
          (Boolean) conf.getConf(SQLConf.IGNORE_CORRUPT_FILES()));
    }

    public boolean ignoresFailure(Exception failure) {
      Throwable cause = isReadFailure(failure) ? failure.getCause() : null;
      if (cause instanceof FileNotFoundException) {
        return missingFiles;
      }
      return corruptFiles
          && cause != null
          && !(cause instanceof AccessControlException || cause instanceof BlockMissingException)
          && DataSourceUtils.shouldIgnoreCorruptFileException(cause);
    }
  }

  private ReadErrors() {}

  /** Throws Spark's error for the failure. The result type lets a caller write {@code throw}. */
  public static RuntimeException attachPath(DataFile file, Exception failure) {
    throw Scala.raise(
        isReadFailure(failure)
            ? failure
            : FileDataSourceV2.attachFilePath(() -> file.uri().toString(), failure));
  }

  private static boolean isReadFailure(Exception failure) {
    return failure instanceof SparkThrowable error
        && String.valueOf(error.getCondition()).startsWith(CONDITION);
  }
}
