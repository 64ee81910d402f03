package io.dovetail.execution.join;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.classic.SparkSession;

/**
 * A join of two sides that are hashed alike on its keys.
 *
 * @param join its first {@code sorted} keys are those by which both sides ascend
 */
record Colocated(EquiJoin join, Layout left, Layout right, int sorted) {
  static Optional<Colocated> of(EquiJoin join) {
    List<Layout> rights = Layout.covered(join.join().right(), join.rightKeys());
    return Layout.covered(join.join().left(), join.leftKeys()).stream()
        .flatMap(left -> rights.stream().flatMap(right -> of(join, left, right).stream()))
        .findFirst();
  }

  /** Keys that are bare columns have one type on both sides, so they hash alike. */
  static Optional<Colocated> of(EquiJoin join, Layout left, Layout right) {
    List<Integer> lefts = left.positionsIn(join.leftKeys());
    List<Integer> rights = right.positionsIn(join.rightKeys());
    int shared = 0;
    while (shared < Math.min(lefts.size(), rights.size())
        && lefts.get(shared).equals(rights.get(shared))) {
      shared++;
    }
    boolean alike =
        left.table().buckets() == right.table().buckets()
            && left.hashedCount() == right.hashedCount()
            && shared >= left.hashedCount();
    if (!alike) {
      return Optional.empty();
    }
    EquiJoin ordered = join.leading(lefts.subList(0, shared));
    // Further keys would need a sort. Where a row has one candidate, it is cheaper to test them.
    boolean oneCandidate = left.identifiesRows(shared) || right.identifiesRows(shared);
    return Optional.of(
        new Colocated(oneCandidate ? ordered.onFirst(shared) : ordered, left, right, shared));
  }

  boolean beatsBroadcast() {
    long maxRows = JoinSettings.of(SparkSession.active()).colocatedMaxBroadcastRows();
    return Stream.of(left, right)
        .allMatch(side -> side.scan().state().files().liveRows() > maxRows);
  }
}
