package io.dovetail.fuzz;

import static io.dovetail.compat.Scala.list;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.dovetail.compat.CommandExec;
import io.dovetail.compat.PhysicalNode;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.storage.RDDInfo;

/**
 * Counts the stages in which each of our physical operators ran. It reads the scopes of a stage's
 * RDDs, which also show the plans inside a write.
 */
final class OperatorCoverage extends SparkListener {
  /** It only labels one of Delta's operators for EXPLAIN, and creates no RDD. */
  private static final String EXCLUDED_OPERATOR = "DeltaFallback";

  private final Map<String, Set<Integer>> stageIds = new ConcurrentHashMap<>();

  /** Finds the operators on the class path, so that a new one must be reached too. */
  OperatorCoverage() {
    for (JavaClass type : new ClassFileImporter().importPackages("io.dovetail.execution")) {
      if (type.isAssignableTo(PhysicalNode.class)
          && !type.isAssignableTo(CommandExec.class)
          && !type.getModifiers().contains(JavaModifier.ABSTRACT)) {
        stageIds.put(type.getSimpleName().replaceFirst("Exec$", ""), ConcurrentHashMap.newKeySet());
      }
    }
    stageIds.remove(EXCLUDED_OPERATOR);
  }

  @Override
  public void onStageSubmitted(SparkListenerStageSubmitted event) {
    if (event.properties() == null
        || event.properties().getProperty(StatementChecker.UNDER_TEST) == null) {
      return;
    }
    for (RDDInfo rdd : list(event.stageInfo().rddInfos())) {
      // A scan's name is followed by its table's.
      Set<Integer> stages =
          rdd.scope().isEmpty() ? null : stageIds.get(rdd.scope().get().name().split(" ", 2)[0]);
      if (stages != null) {
        stages.add(event.stageInfo().stageId());
      }
    }
  }

  Map<String, Integer> getStageCounts() {
    Map<String, Integer> counts = new TreeMap<>();
    stageIds.forEach((operator, stages) -> counts.put(operator, stages.size()));
    return counts;
  }
}
