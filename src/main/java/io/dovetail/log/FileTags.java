package io.dovetail.log;

import com.google.common.primitives.Ints;
import io.dovetail.compat.Scala;
import io.dovetail.storage.DataFile;
import io.dovetail.table.ColumnTable;
import java.util.Map;
import org.apache.spark.sql.delta.actions.AddFile;
import org.jspecify.annotations.Nullable;

/** The tags that say which layout and bucket a file was written for. */
public final class FileTags {
  public static final String LAYOUT = "dovetail.layout";
  public static final String BUCKET = "dovetail.bucket";

  public static final String MAX_ROW_BYTES = "dovetail.maxRowBytes";

  private FileTags() {}

  /** The tags of a new file; none if it is foreign. */
  public static scala.collection.immutable.@Nullable Map<String, String> of(
      ColumnTable table, int bucket, int maxRowBytes) {
    return bucket == DataFile.FOREIGN
        ? null
        : Scala.map(
            Map.of(
                LAYOUT,
                table.layout(),
                BUCKET,
                Integer.toString(bucket),
                MAX_ROW_BYTES,
                Integer.toString(maxRowBytes)));
  }

  /** The file's bucket if it was written for this layout, else {@link DataFile#FOREIGN}. */
  static int bucket(AddFile file, String layout, int buckets) {
    Map<String, String> tags = Scala.map(file.tagsOrEmpty());
    Integer bucket = Ints.tryParse(tags.getOrDefault(BUCKET, ""));
    return layout.equals(tags.get(LAYOUT)) && bucket != null && bucket >= 0 && bucket < buckets
        ? bucket
        : DataFile.FOREIGN;
  }

  static int getMaxRowBytes(AddFile file) {
    Integer bytes = Ints.tryParse(Scala.map(file.tagsOrEmpty()).getOrDefault(MAX_ROW_BYTES, ""));
    return bytes == null || bytes < 0 ? DataFile.UNKNOWN_SIZE : bytes;
  }
}
