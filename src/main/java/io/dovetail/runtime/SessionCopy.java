package io.dovetail.runtime;

import io.dovetail.compat.Scala;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.artifact.ArtifactManager;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;

/**
 * A session with another's settings, to be changed for one statement. A clone would have a class
 * loader of its own on each executor, and so compile all generated code again.
 */
public final class SessionCopy extends SparkSession {
  private static final long serialVersionUID = 1L;

  private final transient SparkSession original;

  public SessionCopy(SparkSession original) {
    super(
        original.sparkContext(),
        Scala.some(original.sharedState()),
        Scala.some(original.sessionState()),
        original.extensions(),
        Scala.map(Map.<String, String>of()),
        Scala.map(new HashMap<>(Scala.map(original.managedJobTags().get()))));
    this.original = original;
  }

  @Override
  public ArtifactManager artifactManager() {
    return original.artifactManager();
  }

  /** Interrupting the original then stops this one's jobs too. */
  @Override
  public String sessionJobTag() {
    return original.sessionJobTag();
  }

  /**
   * Runs the work in an active session that has further settings. The original only learns of the
   * last commit's version.
   */
  public static <T> T withSettings(
      SparkSession original, Map<String, String> settings, Function<SparkSession, T> work) {
    if (settings.isEmpty()) {
      return work.apply(original);
    }
    SparkSession copy = new SessionCopy(original);
    settings.forEach(copy.sessionState().conf()::setConfString);
    T result = copy.withActive(() -> work.apply(copy));
    String lastCommit = DeltaSQLConf.DELTA_LAST_COMMIT_VERSION_IN_SESSION().key();
    if (copy.sessionState().conf().contains(lastCommit)) {
      original.conf().set(lastCommit, copy.conf().get(lastCommit));
    }
    return result;
  }
}
