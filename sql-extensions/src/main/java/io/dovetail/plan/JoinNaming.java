package io.dovetail.plan;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.table.Settings;
import java.util.Locale;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.sql.internal.SQLConf;

/** Whose rules name the columns of a plain {@code JOIN ... ON}. */
public enum JoinNaming {
  SPARK,
  DOLPHINDB;

  /** Spark checks the values of a registered setting, and stores it with each view. */
  private static final ConfigEntry<?> ENTRY =
      ConfigEntry.findEntry(Settings.JOIN_NAMING) != null
          ? ConfigEntry.findEntry(Settings.JOIN_NAMING)
          : SQLConf.buildConf(Settings.JOIN_NAMING)
              .doc("With dolphindb, an inner JOIN on equalities names its columns as ej does.")
              .stringConf()
              .transform(value -> value.trim().toLowerCase(Locale.ROOT))
              .checkValues(seq("spark", "dolphindb").toSet())
              .createWithDefault("spark");

  public static JoinNaming of(SQLConf conf) {
    return conf.getConf(ENTRY).equals("dolphindb") ? DOLPHINDB : SPARK;
  }
}
