package io.dovetail.runner;

import io.dovetail.runtime.BuildInfo;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A reason why a script cannot be started. Its message is all that the user sees. */
final class UsageException extends RuntimeException {
  private UsageException(String message) {
    super(message);
  }

  static UsageException badArgument(String problem) {
    return new UsageException(problem + " Run with --help for the options.");
  }

  static UsageException unreadableScript(String name, IOException cause) {
    String reason = cause instanceof NoSuchFileException ? "no such file" : cause.toString();
    return new UsageException("Cannot read " + name + ": " + reason + ".");
  }

  static UsageException notUtf8(String name) {
    return new UsageException("Cannot read " + name + ": it is not UTF-8 text. Save it as UTF-8.");
  }

  static UsageException deltaMissing() {
    return new UsageException(
        "Delta Lake is not on the class path. Add"
            + " --packages "
            + BuildInfo.DELTA_PACKAGE
            + " to spark-submit.");
  }

  static UsageException warehouseInUse(Path directory) {
    return new UsageException(
        "Another run is using the warehouse " + directory + ". Wait for it to end.");
  }

  static UsageException unreadableCatalog(Path file, String reason) {
    return new UsageException(
        "Cannot read the list of tables in "
            + file
            + ": "
            + reason
            + ". Restore the file, or remove it and register each table again with"
            + " CREATE TABLE ... USING delta LOCATION.");
  }
}
