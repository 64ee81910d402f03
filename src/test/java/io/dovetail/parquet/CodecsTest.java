package io.dovetail.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;

class CodecsTest {
  /** Up to 1.15, parquet-java stores the values of a version 2 page of NULLs in that way. */
  @Test
  void noBytesAreAnEmptySnappyPage() throws IOException {
    Codecs codecs = new Codecs(new Configuration(/* loadDefaults= */ false));

    BytesInput page =
        codecs.getDecompressor(CompressionCodecName.SNAPPY).decompress(BytesInput.empty(), 0);

    assertThat(page.size()).isZero();
  }
}
