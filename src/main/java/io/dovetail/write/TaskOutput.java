package io.dovetail.write;

import com.google.common.io.Closer;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.DeletionVectors;
import io.dovetail.storage.FileCache;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The files that one task attempt writes. Unless the attempt finishes, closing deletes them. */
final class TaskOutput implements Closeable {
  private final WriteContext context;
  private final WriteResult result = new WriteResult();
  private final DeletionVectors.Writer vectors;
  private final List<Path> created = new ArrayList<>();
  private final Set<DataFileWriter> open = new HashSet<>();
  private boolean finished;

  TaskOutput(WriteContext context) throws IOException {
    this.context = context;
    this.vectors = new DeletionVectors.Writer(context.storage(), context.options().createPrefix());
    created.add(vectors.path());
  }

  WriteContext getContext() {
    return context;
  }

  WriteResult getResult() {
    return result;
  }

  DataFileWriter create(int bucket, MessageType schema) throws IOException {
    DataFileWriter file = new DataFileWriter(context, bucket, schema);
    created.add(file.getPath());
    open.add(file);
    return file;
  }

  void add(DataFileWriter file, @Nullable DeletionVectorDescriptor deletionVector)
      throws IOException {
    result.addFile(file.finish(deletionVector));
    open.remove(file);
  }

  /** Marks more rows of a file as deleted. */
  void delete(DataFile file, RoaringBitmap positions) throws IOException {
    if (positions.isEmpty()) {
      return;
    }
    RoaringBitmap all = withDeleted(file, positions);
    result.setDeletionVector(
        file, all.getLongCardinality() == file.rows() ? null : vectors.replace(file, all));
  }

  /** Replaces a file with a copy that has the same row positions, and some more of them deleted. */
  void replace(DataFile file, DataFileWriter copy, RoaringBitmap positions) throws IOException {
    add(
        copy,
        positions.isEmpty() ? file.deletionVector() : vectors.write(withDeleted(file, positions)));
    result.removeFile(file);
  }

  private RoaringBitmap withDeleted(DataFile file, RoaringBitmap positions) throws IOException {
    return RoaringBitmap.or(DeletionVectors.read(context.storage(), file), positions);
  }

  WriteResult finish() {
    vectors.close();
    FileCache.invalidateEntries(result.getRemovedFiles());
    finished = true;
    return result;
  }

  @Override
  public void close() throws IOException {
    if (finished) {
      return;
    }
    try (Closer closer = Closer.create()) {
      for (Path path : created) {
        closer.register(
            () -> context.storage().fileSystem(path).delete(path, /* recursive= */ false));
      }
      open.forEach(closer::register);
      closer.register(vectors);
    }
  }
}
