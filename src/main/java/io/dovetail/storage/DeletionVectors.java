package io.dovetail.storage;

import io.dovetail.compat.Scala;
import io.dovetail.shim.DeltaShims;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.apache.spark.sql.delta.storage.dv.DeletionVectorStoreUtils;
import org.apache.spark.sql.delta.storage.dv.HadoopFileSystemDVStore;
import org.apache.spark.sql.delta.util.PathWithFileSystem;
import org.roaringbitmap.RoaringBitmap;
import scala.Option;

/** Reads and writes Delta's deletion vectors, as bitmaps of row positions. */
public final class DeletionVectors {
  private static final int PORTABLE_MAGIC = 1681511377;

  private DeletionVectors() {}

  private record Cached(FileCache.FileId file, String id) implements FileCache.Key<RoaringBitmap> {
    @Override
    public long bytes(RoaringBitmap positions) {
      return positions.getLongSizeInBytes();
    }
  }

  /** The deleted positions of a file. The result is shared: do not change it. */
  public static RoaringBitmap read(Storage storage, DataFile file) throws IOException {
    DeletionVectorDescriptor vector = file.deletionVector();
    if (vector == null || vector.cardinality() == 0) {
      return new RoaringBitmap();
    }
    try {
      return FileCache.get(
          new Cached(storage.getFileId(file), DeltaShims.getVectorId(vector)),
          () ->
              new HadoopFileSystemDVStore(storage.conf())
                  .read(vector, storage.root())
                  .toBitmap32Bit());
    } catch (Exception e) {
      throw ReadErrors.attachPath(file, e);
    }
  }

  /** Writes any number of vectors into one file, which it creates for the first. */
  public static final class Writer implements Closeable {
    private final UUID id = UUID.randomUUID();
    private final Storage storage;
    private final String prefix;
    private final Path path;
    private final DeletionVectorStoreUtils.Writer out;

    /** Prepares a file in a subdirectory of the table, or in its root if the prefix is empty. */
    public Writer(Storage storage, String prefix) throws IOException {
      this.storage = storage;
      this.prefix = prefix;
      this.path = DeletionVectorDescriptor.assembleDeletionVectorPath(storage.root(), id, prefix);
      this.out =
          new HadoopFileSystemDVStore(storage.conf())
              .createWriter(PathWithFileSystem.apply(path, storage.fileSystem(path)));
    }

    public Path path() {
      return path;
    }

    /** Writes the vector of a new file. */
    public DeletionVectorDescriptor write(RoaringBitmap positions) throws IOException {
      return write(positions, Scala.none());
    }

    /** Delta checks the last row when it marks a stored file, and takes none for a new file. */
    private DeletionVectorDescriptor write(RoaringBitmap positions, Option<Object> lastRow)
        throws IOException {
      positions.runOptimize();
      var range = out.write(serialize(positions));
      return DeltaShims.createVectorDescriptor(
          id, prefix, range.offset(), range.length(), positions.getLongCardinality(), lastRow);
    }

    /** Writes the vector that replaces the file's current one. */
    public DeletionVectorDescriptor replace(DataFile file, RoaringBitmap positions)
        throws IOException {
      DeletionVectorDescriptor vector = write(positions, Scala.some((long) positions.last()));
      DeletionVectorDescriptor replaced = file.deletionVector();
      if (replaced != null) {
        FileCache.invalidateEntries(
            new Cached(storage.getFileId(file), DeltaShims.getVectorId(replaced)));
      }
      FileCache.put(new Cached(storage.getFileId(file), DeltaShims.getVectorId(vector)), positions);
      return vector;
    }

    @Override
    public void close() {
      out.close();
    }
  }

  /** The protocol's 64-bit portable form, holding one 32-bit bitmap. */
  static byte[] serialize(RoaringBitmap positions) {
    ByteBuffer bytes =
        ByteBuffer.allocate(16 + positions.serializedSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    bytes.putInt(PORTABLE_MAGIC).putLong(1).putInt(0);
    positions.serialize(bytes);
    return bytes.array();
  }
}
