package io.dovetail.execution.command;

import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.execution.scan.ColumnScanExec;
import io.dovetail.plan.WriteTarget;
import io.dovetail.shim.PlanShims;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.files.TahoeFileIndex;
import org.apache.spark.sql.delta.files.TahoeLogFileIndex;
import org.apache.spark.sql.execution.CacheManager;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.columnar.CachedRDDBuilder;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/**
 * Keeps Spark's cached queries on one table in step with its writes. Both methods run under the
 * table's write lock: otherwise a write could read rows that an earlier one has replaced.
 */
record CachedQueries(SparkSession spark, WriteTarget target) {
  /** Refreshes what the query would read from a cache that holds another version of the table. */
  void refreshStale(LogicalPlan query, Snapshot snapshot) {
    CacheManager cache = spark.sharedState().cacheManager();
    if (cache.isEmpty()) {
      return;
    }
    LogicalPlan cached =
        PlanShims.useCachedData(cache, QueryExecution.normalize(spark, query, Scala.none()));
    for (InMemoryRelation relation : Plans.findAll(cached, InMemoryRelation.class)) {
      CachedRDDBuilder builder = relation.cacheBuilder();
      if (readsTable(builder.logicalPlan())
          && !findVersions(builder.cachedPlan()).equals(Set.of(snapshot.version()))) {
        refreshAll();
        cache.recacheByPlan(spark, builder.logicalPlan());
      }
    }
  }

  void refreshAll() {
    CacheManager cache = spark.sharedState().cacheManager();
    if (!cache.isEmpty()) {
      cache.recacheByPlan(spark, ((DeltaTableV2) target.relation().table()).toLogicalRelation());
    }
  }

  private boolean readsTable(LogicalPlan plan) {
    return Plans.findAll(plan, LogicalRelation.class).stream()
        .anyMatch(relation ->
            relation.relation() instanceof HadoopFsRelation files
                && files.location() instanceof TahoeLogFileIndex index
                && !index.isTimeTravelQuery()
                && isTarget(index.deltaLog()));
  }

  /** The versions of the table that a plan scans. It has none if Delta answered from the log. */
  private Set<Long> findVersions(SparkPlan plan) {
    Set<Long> versions = new HashSet<>();
    for (SparkPlan node : Plans.findAll(plan, SparkPlan.class)) {
      if (node instanceof ColumnScanExec scan && isTarget(scan.source().state().ref().log())) {
        versions.add(scan.source().state().snapshot().version());
      } else if (node instanceof FileSourceScanExec scan
          && scan.relation().location() instanceof TahoeFileIndex index
          && isTarget(index.deltaLog())) {
        versions.add(index.version());
      } else if (node instanceof InMemoryTableScanExec scan) {
        versions.addAll(findVersions(scan.relation().cachedPlan()));
      }
    }
    return versions;
  }

  private boolean isTarget(DeltaLog log) {
    return log.dataPath().equals(target.ref().log().dataPath());
  }
}
