package io.dovetail;

import io.dovetail.analysis.AlterColumnTables;
import io.dovetail.analysis.CheckClones;
import io.dovetail.analysis.CheckShadowedTargets;
import io.dovetail.analysis.CheckV2Writes;
import io.dovetail.analysis.DefineColumnTables;
import io.dovetail.analysis.RecognizeInserts;
import io.dovetail.analysis.RecognizeMerges;
import io.dovetail.analysis.RecognizeStreams;
import io.dovetail.analysis.RecognizeUpdates;
import io.dovetail.analysis.ResolveJoinFunctions;
import io.dovetail.analysis.ResolveWrites;
import io.dovetail.analysis.SkipMissingTruncate;
import io.dovetail.analysis.TableHealth;
import io.dovetail.analysis.UnmarkJoinColumns;
import io.dovetail.execution.command.CommandStrategy;
import io.dovetail.execution.fallback.ExplainDeltaFallback;
import io.dovetail.execution.fallback.GuardDeltaWrites;
import io.dovetail.execution.join.BucketStrategy;
import io.dovetail.execution.join.FinishJoins;
import io.dovetail.execution.join.LookupJoinStrategy;
import io.dovetail.execution.join.SortedJoinStrategy;
import io.dovetail.execution.operator.PreventUnionFusion;
import io.dovetail.execution.scan.ScanStrategy;
import io.dovetail.execution.scan.UseColumnScan;
import io.dovetail.log.Checkpoints;
import io.dovetail.log.ConditionalLogStore;
import io.dovetail.log.LocalLogStore;
import io.dovetail.parser.DovetailParser;
import io.dovetail.table.Settings;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.plans.logical.DropNamespace;
import org.apache.spark.sql.catalyst.plans.logical.DropTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RenameTable;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.command.AlterTableRenameCommand;
import scala.runtime.BoxedUnit;

/** The class to name in {@code spark.sql.extensions}. */
public final class DovetailExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Requirements.check();
    extensions.injectParser((session, inner) -> {
      Settings.checkFixed();
      LocalLogStore.install(session.sparkContext().conf());
      ConditionalLogStore.install(session.sparkContext().conf());
      return new DovetailParser(inner, () -> HiveAnalyzer.complete(session, extensions));
    });
    extensions.injectPreCBORule(session -> new UseColumnScan((SparkSession) session));
    // In any set-up, Delta's rules of each kind run before those that are injected after this.
    DeltaRules.install(extensions);
    injectAnalysis(extensions);
    injectPlanning(extensions);
    TableHealth.install(extensions);
    return BoxedUnit.UNIT;
  }

  /** The rules stand in the order in which they first run. */
  private static void injectAnalysis(SparkSessionExtensions extensions) {
    extensions.injectHintResolutionRule(session -> new DefineColumnTables((SparkSession) session));
    extensions.injectHintResolutionRule(session -> new CheckClones());
    extensions.injectHintResolutionRule(
        session -> new CheckShadowedTargets((SparkSession) session));
    extensions.injectHintResolutionRule(session -> new RecognizeInserts((SparkSession) session));
    extensions.injectHintResolutionRule(session -> new RecognizeUpdates((SparkSession) session));

    extensions.injectResolutionRule(session -> new ResolveWrites());
    extensions.injectResolutionRule(session -> new ResolveJoinFunctions());

    extensions.injectPostHocResolutionRule(
        session -> new AlterColumnTables((SparkSession) session));
    extensions.injectPostHocResolutionRule(session -> new RecognizeStreams((SparkSession) session));
    extensions.injectPostHocResolutionRule(session -> new UnmarkJoinColumns());
    extensions.injectPostHocResolutionRule(session -> new SkipMissingTruncate());

    extensions.injectCheckRule(session ->
        plan -> {
          HiveAnalyzer.complete(session, extensions);
          return BoxedUnit.UNIT;
        });
    extensions.injectCheckRule(session -> DovetailExtensions::beforeRunning);

    extensions.injectPlanNormalizationRule(session -> new RecognizeMerges((SparkSession) session));
  }

  /** Spark takes the first strategy that has a plan for a node. */
  private static void injectPlanning(SparkSessionExtensions extensions) {

    extensions.injectPlannerStrategy(session -> new CommandStrategy());
    extensions.injectPlannerStrategy(session -> new SortedJoinStrategy((SparkSession) session));
    extensions.injectPlannerStrategy(session -> new BucketStrategy());
    extensions.injectPlannerStrategy(session -> new LookupJoinStrategy());
    extensions.injectPlannerStrategy(session -> new ScanStrategy());
    extensions.injectColumnar(session -> new FinishJoins());
    extensions.injectColumnar(session -> new PreventUnionFusion());
    extensions.injectColumnar(session -> new ExplainDeltaFallback((SparkSession) session));
  }

  private static BoxedUnit beforeRunning(LogicalPlan plan) {
    GuardDeltaWrites.installOnCurrentThread();
    CheckV2Writes.checkPlan(plan);
    if (plan instanceof DropTable
        || plan instanceof DropNamespace
        || plan instanceof RenameTable
        || plan instanceof AlterTableRenameCommand) {
      // A checkpoint that is still being written would bring the table's directory back.
      Checkpoints.awaitIdle();
    }
    return BoxedUnit.UNIT;
  }
}
