package io.dovetail.parquet;

import com.google.common.base.Enums;
import io.dovetail.table.TableErrors;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/**
 * Parquet's codecs, with Snappy called on arrays. Parquet's own route for it copies each page
 * through Hadoop streams and freshly allocated direct buffers.
 */
public final class Codecs implements CompressionCodecFactory {
  private final CodecFactory defaultFactory;

  public Codecs(Configuration conf) {
    defaultFactory = new CodecFactory(conf, /* pageSize= */ 1 << 16);
  }

  /** The codec for a value of the table option {@code compression}. */
  public static CompressionCodecName parseCodec(String option) {
    return switch (option) {
      case "none" -> CompressionCodecName.UNCOMPRESSED;
      case "lz4" -> CompressionCodecName.LZ4_RAW;
      default ->
          Enums.getIfPresent(CompressionCodecName.class, option.toUpperCase(Locale.ROOT))
              .toJavaUtil()
              .orElseThrow(() ->
                  TableErrors.badOption("compression", option, "none, snappy, gzip, lz4 or zstd"));
    };
  }

  /**
   * A chunk whose dictionary is longer than this needs a page that does not use it. To filter any
   * other chunk Spark reads its dictionary in pieces of 8 KB, on which Parquet's LZ4 fails.
   */
  public static int getMaxDictionaryBytes(CompressionCodecName codec) {
    return codec == CompressionCodecName.LZ4_RAW ? 8 << 10 : Integer.MAX_VALUE;
  }

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName codec) {
    return codec == CompressionCodecName.SNAPPY
        ? new ArraySnappy()
        : defaultFactory.getCompressor(codec);
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
    return codec == CompressionCodecName.SNAPPY
        ? new ArraySnappy()
        : defaultFactory.getDecompressor(codec);
  }

  /** Decompresses a page on the heap into the start of an array. */
  public void decompress(CompressionCodecName codec, ByteBuffer page, byte[] output, int size)
      throws IOException {
    if (codec == CompressionCodecName.SNAPPY) {
      decompressSnappy(page, output, size);
    } else {
      new DataInputStream(
              defaultFactory
                  .getDecompressor(codec)
                  .decompress(BytesInput.from(page), size)
                  .toInputStream())
          .readFully(output, 0, size);
    }
  }

  private static void decompressSnappy(ByteBuffer page, byte[] output, int size)
      throws IOException {
    if (size == 0) {
      return;
    }
    int start = page.arrayOffset() + page.position();
    if (Snappy.uncompressedLength(page.array(), start, page.remaining()) != size) {
      throw new IOException("A Parquet page is not as long as its header says");
    }
    Snappy.uncompress(page.array(), start, page.remaining(), output, 0);
  }

  @Override
  public void release() {
    defaultFactory.release();
  }

  private static final class ArraySnappy implements BytesInputCompressor, BytesInputDecompressor {
    private final DataOutputBuffer plain = new DataOutputBuffer();
    private byte[] compressed = new byte[0];

    /** The result holds until the next call, as with Parquet's own compressors. */
    @Override
    public BytesInput compress(BytesInput page) throws IOException {
      plain.reset();
      page.writeAllTo(plain);
      int maxLength = Snappy.maxCompressedLength(plain.getLength());
      if (compressed.length < maxLength) {
        compressed = new byte[maxLength];
      }
      int length = Snappy.compress(plain.getData(), 0, plain.getLength(), compressed, 0);
      return BytesInput.from(compressed, 0, length);
    }

    @Override
    public BytesInput decompress(BytesInput page, int size) throws IOException {
      byte[] out = new byte[size];
      decompressSnappy(toHeapBuffer(page), out, size);
      return BytesInput.from(out);
    }

    @Override
    public void decompress(ByteBuffer input, int inputSize, ByteBuffer output, int outputSize) {
      throw new UnsupportedOperationException("Pages are read on the heap");
    }

    @SuppressWarnings("deprecation") // The replacement needs an allocator that we do not have.
    private static ByteBuffer toHeapBuffer(BytesInput bytes) throws IOException {
      ByteBuffer buffer = bytes.toByteBuffer();
      return buffer.hasArray() ? buffer : ByteBuffer.wrap(bytes.toByteArray());
    }

    @Override
    public CompressionCodecName getCodecName() {
      return CompressionCodecName.SNAPPY;
    }

    @Override
    public void release() {}
  }
}
