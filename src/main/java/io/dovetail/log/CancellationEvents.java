package io.dovetail.log;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.AllJobsCancelled$;
import org.apache.spark.scheduler.DAGScheduler;
import org.apache.spark.scheduler.DAGSchedulerEvent;
import org.apache.spark.scheduler.DAGSchedulerEventProcessLoop;
import org.apache.spark.scheduler.JobGroupCancelled;
import org.apache.spark.scheduler.JobTagCancelled;

/**
 * Tells running statements of the requests to cancel jobs. Spark's scheduler applies a request only
 * to the jobs that are active, and reports it to no listener, so this decorates its event loop.
 */
final class CancellationEvents extends DAGSchedulerEventProcessLoop {
  private final DAGSchedulerEventProcessLoop delegate;
  private final Set<Cancellation> statements = ConcurrentHashMap.newKeySet();

  private CancellationEvents(DAGScheduler scheduler) {
    super(scheduler);
    delegate = scheduler.eventProcessLoop();
  }

  /** The statements to notify, which add and remove themselves. */
  static synchronized Set<Cancellation> getSubscribers(SparkContext context) {
    DAGScheduler scheduler = context.dagScheduler();
    if (!(scheduler.eventProcessLoop() instanceof CancellationEvents)) {
      scheduler.setEventProcessLoop(new CancellationEvents(scheduler));
    }
    return ((CancellationEvents) scheduler.eventProcessLoop()).statements;
  }

  @Override
  public void post(DAGSchedulerEvent event) {
    delegate.post(event);
    if (event instanceof JobGroupCancelled group) {
      statements.forEach(statement -> statement.cancelIfInGroup(group.groupId()));
    } else if (event instanceof JobTagCancelled tag) {
      statements.forEach(statement -> statement.cancelIfTagged(tag.tagName()));
    } else if (event instanceof AllJobsCancelled$) {
      statements.forEach(statement -> statement.cancel("every job"));
    }
  }

  @Override
  public void stop() {
    delegate.stop();
  }

  @Override
  public boolean isActive() {
    return delegate.isActive();
  }
}
