package io.dovetail.runner;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;

/**
 * Keeps Spark's in-memory catalog in a file of the warehouse directory, so that a later run finds
 * the same databases, tables, views and functions. One run at a time may use a directory.
 */
final class Warehouse implements Closeable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path file;
  private final FileChannel lock;
  private final CatalogEntries entries;
  private List<CatalogEntries.Database> saved = List.of();

  Warehouse(Path directory) throws IOException {
    // The dot keeps these names apart from every table's.
    file = directory.resolve("_catalog.json");
    entries = new CatalogEntries(new org.apache.hadoop.fs.Path(directory.toUri()));
    lock =
        FileChannel.open(
            directory.resolve("_catalog.lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE);
    if (lock.tryLock() == null) {
      lock.close();
      throw UsageException.warehouseInUse(directory);
    }
  }

  void restore(ExternalCatalog catalog) throws IOException {
    if (Files.exists(file)) {
      try {
        saved = List.of(JSON.readValue(file.toFile(), CatalogEntries.Database[].class));
      } catch (JsonProcessingException e) {
        throw UsageException.unreadableCatalog(file, e.getOriginalMessage());
      }
      saved.forEach(database -> entries.create(database, catalog));
    }
  }

  void save(ExternalCatalog catalog) throws IOException {
    List<CatalogEntries.Database> current = entries.read(catalog);
    if (!current.equals(saved)) {
      Path draft = file.resolveSibling("_catalog.tmp");
      Files.write(
          draft,
          JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(current),
          StandardOpenOption.CREATE,
          StandardOpenOption.TRUNCATE_EXISTING,
          StandardOpenOption.SYNC);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      saved = current;
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
