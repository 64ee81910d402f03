package io.dovetail.parquet;

import com.google.common.base.Strings;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.FileCache;
import io.dovetail.storage.ReadErrors;
import io.dovetail.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;

/** An open data file. Its footer comes from the cache. */
public final class ParquetFile implements Closeable {
  private static final int FOOTER_BYTES_PER_CHUNK = 800;

  private record Footer(FileCache.FileId file) implements FileCache.Key<ParquetMetadata> {
    @Override
    public long bytes(ParquetMetadata footer) {
      int columns = footer.getFileMetaData().getSchema().getColumns().size();
      return (footer.getBlocks().size() + 1L) * columns * FOOTER_BYTES_PER_CHUNK;
    }
  }

  private final DataFile file;
  private final FileCache.FileId identity;
  private final ReadAhead readAhead;
  private final Codecs codecs;
  private final InputFile input;
  private final SeekableInputStream stream;
  private final ParquetFileReader reader;

  public ParquetFile(Storage storage, DataFile file) throws IOException {
    this.file = file;
    identity = storage.getFileId(file);
    readAhead = new ReadAhead(file);
    codecs = new Codecs(storage.conf());
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withUseHadoopVectoredIo(false)
            .usePageChecksumVerification(true)
            .withCodecFactory(codecs)
            .build();
    input = storage.input(file);
    try {
      stream = input.newStream();
    } catch (IOException e) {
      throw ReadErrors.attachPath(file, e);
    }
    try {
      ParquetMetadata footer =
          FileCache.get(
              new Footer(identity), () -> ParquetFileReader.readFooter(input, options, stream));
      reader = new ParquetFileReader(input, footer, options, stream);
    } catch (IOException | RuntimeException e) {
      stream.close();
      throw ReadErrors.attachPath(file, e);
    }
  }

  public InputFile getInput() {
    return input;
  }

  public SeekableInputStream getStream() {
    return stream;
  }

  public ParquetFileReader getReader() {
    return reader;
  }

  public ParquetMetadata getFooter() {
    return reader.getFooter();
  }

  public MessageType getSchema() {
    return getFooter().getFileMetaData().getSchema();
  }

  public List<BlockMetaData> getRowGroups() {
    return getFooter().getBlocks();
  }

  /** The position of each row group's first row, and then the file's row count. */
  public int[] getRowGroupStarts() {
    int[] starts = new int[getRowGroups().size() + 1];
    for (int i = 1; i < starts.length; i++) {
      starts[i] = Math.toIntExact(starts[i - 1] + getRowGroups().get(i - 1).getRowCount());
    }
    return starts;
  }

  /** The chunks of a top-level column, in all row groups. */
  List<ColumnChunkMetaData> getChunks(String column) {
    ColumnPath path = ColumnPath.get(column);
    List<ColumnChunkMetaData> chunks = new ArrayList<>();
    for (BlockMetaData group : getRowGroups()) {
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        if (chunk.getPath().equals(path)) {
          chunks.add(chunk);
        }
      }
    }
    return chunks;
  }

  DataFile getDataFile() {
    return file;
  }

  FileCache.FileId getFileId() {
    return identity;
  }

  ReadAhead getReadAhead() {
    return readAhead;
  }

  Codecs getCodecs() {
    return codecs;
  }

  /** Whether parquet-java wrote the file, as it does for Spark and for us. */
  boolean isFromParquetJava() {
    return Strings.nullToEmpty(getFooter().getFileMetaData().getCreatedBy())
        .startsWith("parquet-mr");
  }

  /** Whether single pages can be read: some writers leave out the offset index. */
  boolean hasPageIndex() {
    return getRowGroups().stream()
        .flatMap(group -> group.getColumns().stream())
        .allMatch(chunk -> chunk.getOffsetIndexReference() != null);
  }

  @Override
  public void close() throws IOException {
    readAhead.release();
    reader.close();
  }
}
