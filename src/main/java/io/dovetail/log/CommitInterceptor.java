package io.dovetail.log;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;
import static java.util.Objects.requireNonNull;

import io.dovetail.compat.Scala;
import io.dovetail.compat.Singletons;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.NoOpTransactionExecutionObserver$;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.TransactionExecutionObserver;
import org.apache.spark.sql.delta.TransactionExecutionObserver$;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.Metadata;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Steps into Delta's own commands just before they commit, to check or add to their actions within
 * the same transaction. It rides on Delta's per-thread transaction observer.
 */
public abstract class CommitInterceptor {
  /** What is about to be committed. */
  public record Commit(List<Action> actions, DeltaOperations.Operation operation) {}

  /** Whether to intercept a transaction that has just begun. */
  protected abstract boolean shouldIntercept(OptimisticTransaction transaction);

  /** Whether Dovetail writes such a table. Its first commit is then made as lean as the others. */
  protected boolean isWrittenByDovetail(Metadata table) {
    return false;
  }

  /** The definition with which a table is created or replaced. Throws to refuse it. */
  protected Metadata completeNewTable(OptimisticTransaction transaction, Metadata table) {
    return table;
  }

  /** Throws to stop the commit. */
  protected abstract Commit intercept(OptimisticTransaction transaction, Commit commit);

  /** Intercepts on this thread while a command runs. */
  public final <T> T runIntercepted(Supplier<T> command) {
    TransactionExecutionObserver delegate = Singletons.observer();
    TransactionExecutionObserver$.MODULE$.setObserver(wrapObserver(delegate));
    try {
      return command.get();
    } finally {
      TransactionExecutionObserver$.MODULE$.setObserver(delegate);
    }
  }

  /** Intercepts on this thread from now on, unless it has an observer already. */
  public final void installOnThread() {
    TransactionExecutionObserver delegate = Singletons.observer();
    if (delegate instanceof NoOpTransactionExecutionObserver$) {
      TransactionExecutionObserver$.MODULE$.setObserver(wrapObserver(delegate));
    }
  }

  private TransactionExecutionObserver wrapObserver(TransactionExecutionObserver delegate) {
    InvocationHandler handler =
        (proxy, method, args) -> {
          try {
            if (method.getName().equals("startingTransaction")) {
              scala.Function0<?> start = (scala.Function0<?>) args[0];
              return delegate.startingTransaction(
                  () -> wrapTransaction((OptimisticTransaction) start.apply()));
            }
            return method.invoke(delegate, args);
          } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
          }
        };
    return Scala.proxy(TransactionExecutionObserver.class, handler);
  }

  private OptimisticTransaction wrapTransaction(OptimisticTransaction fresh) {
    if (fresh.getClass() != OptimisticTransaction.class || !shouldIntercept(fresh)) {
      return fresh;
    }
    return new ShortChecksumTransaction(fresh.deltaLog(), fresh.catalogTable(), fresh.snapshot()) {
      @Override
      protected boolean omitsFileList() {
        return readVersion() < 0 && isWrittenByDovetail(metadata());
      }

      @Override
      public void updateMetadataForNewTable(Metadata table) {
        super.updateMetadataForNewTable(completeNewTable(this, table));
      }

      // CREATE TABLE AS takes this route.
      @Override
      public void updateMetadata(Metadata table, boolean ignoreDefaultProperties) {
        super.updateMetadata(
            readVersion() < 0 ? completeNewTable(this, table) : table, ignoreDefaultProperties);
      }

      // What Delta logs here stays under Delta's name.
      @Override
      public String logName() {
        return OptimisticTransaction.class.getName();
      }

      @Override
      public Option<Object> commitImpl(
          Seq<Action> actions,
          DeltaOperations.Operation operation,
          boolean canSkipEmpty,
          scala.collection.immutable.Map<String, String> tags) {
        Commit commit = intercept(this, new Commit(list(actions), operation));
        return super.commitImpl(seq(commit.actions()), commit.operation(), canSkipEmpty, tags);
      }
    };
  }
}
