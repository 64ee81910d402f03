package io.dovetail.parity;

import io.dovetail.faults.FaultyFileSystem;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;

/** The local disk with credentials: any role may read a log, and only {@code owner} other files. */
public final class GuardedFileSystem extends FaultyFileSystem {
  public static final String SCHEME = "guarded";
  public static final String ROLE = "fs.guarded.role";
  public static final Map<String, String> REGISTRATION =
      Map.of(
          "fs.guarded.impl",
          GuardedFileSystem.class.getName(),
          "fs.guarded.impl.disable.cache",
          "true");

  @Override
  public URI getUri() {
    return URI.create(SCHEME + ":///");
  }

  @Override
  public String getScheme() {
    return SCHEME;
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    if (!path.toString().contains("_delta_log") && !"owner".equals(getConf().get(ROLE))) {
      throw new AccessControlException("Permission denied: " + path);
    }
    return super.open(path, bufferSize);
  }
}
