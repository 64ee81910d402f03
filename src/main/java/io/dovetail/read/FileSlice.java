package io.dovetail.read;

import io.dovetail.index.Keys;
import io.dovetail.storage.DataFile;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The part of a file that one task scans.
 *
 * @param address that of the file's first row
 * @param start the row groups that begin from this byte up to {@code end}
 * @param keys if present, only the rows that begin with these ascending keys
 */
public record FileSlice(DataFile file, long address, long start, long end, @Nullable Keys keys)
    implements Serializable {

  public static FileSlice whole(DataFile file, long address, @Nullable Keys keys) {
    return new FileSlice(file, address, 0, file.bytes(), keys);
  }

  public long bytes() {
    return end - start;
  }
}
