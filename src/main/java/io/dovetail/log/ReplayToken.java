package io.dovetail.log;

import io.dovetail.compat.Scala;
import io.dovetail.shim.DeltaShims;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Names one batch of one writer. A write whose token the table has seen, or has seen a later one
 * of, has no effect.
 */
public record ReplayToken(String appId, long version) {
  private static final String APP_ID = DeltaSQLConf.DELTA_IDEMPOTENT_DML_TXN_APP_ID().key();
  private static final String VERSION = DeltaSQLConf.DELTA_IDEMPOTENT_DML_TXN_VERSION().key();

  /** The token in the options of a write. */
  public static Optional<ReplayToken> fromOptions(Map<String, String> options, SQLConf conf) {
    DeltaOptions delta = new DeltaOptions(Scala.map(options), conf);
    return Scala.optional(delta.txnAppId())
        .map(app -> new ReplayToken(app, (Long) delta.txnVersion().get()));
  }

  /** The token in Delta's session settings. Like Delta, this clears it if auto-reset is on. */
  public static Optional<ReplayToken> takeFrom(SQLConf conf) {
    if (conf.contains(APP_ID) != conf.contains(VERSION)) {
      throw Scala.raise(DeltaShims.createIncompleteTokenError());
    }
    if (!conf.contains(APP_ID)) {
      return Optional.empty();
    }
    ReplayToken token =
        new ReplayToken(conf.getConfString(APP_ID), Long.parseLong(conf.getConfString(VERSION)));
    if ((Boolean) conf.getConf(DeltaSQLConf.DELTA_IDEMPOTENT_DML_AUTO_RESET_ENABLED())) {
      conf.unsetConf(VERSION);
    }
    return Optional.of(token);
  }

  /** Hands the token to Delta's own commands. */
  public void putInto(SQLConf conf) {
    conf.setConfString(APP_ID, appId);
    conf.setConfString(VERSION, Long.toString(version));
  }
}
