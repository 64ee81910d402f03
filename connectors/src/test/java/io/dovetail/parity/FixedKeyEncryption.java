package io.dovetail.parity;

import java.nio.charset.StandardCharsets;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.parquet.crypto.EncryptionPropertiesFactory;
import org.apache.parquet.crypto.FileDecryptionProperties;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.hadoop.api.WriteSupport;

/** Encrypts and decrypts whole Parquet files with one key. */
public final class FixedKeyEncryption
    implements EncryptionPropertiesFactory, DecryptionPropertiesFactory {
  @Override
  public FileEncryptionProperties getFileEncryptionProperties(
      Configuration conf, Path file, WriteSupport.WriteContext context) {
    return FileEncryptionProperties.builder("0123456789abcdef".getBytes(StandardCharsets.UTF_8))
        .build();
  }

  @Override
  public FileDecryptionProperties getFileDecryptionProperties(Configuration conf, Path file) {
    return FileDecryptionProperties.builder()
        .withFooterKey("0123456789abcdef".getBytes(StandardCharsets.UTF_8))
        .withPlaintextFilesAllowed()
        .build();
  }
}
