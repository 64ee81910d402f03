package io.dovetail.write;

import io.dovetail.compat.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.spark.Partition;
import org.apache.spark.rdd.PartitionCoalescer;
import org.apache.spark.rdd.PartitionGroup;
import org.apache.spark.rdd.RDD;

/**
 * Divides the partitions of a write among a bounded number of tasks. If partitions are buckets,
 * each task takes buckets with one preferred location, and runs there.
 */
final class BucketCoalescer implements PartitionCoalescer, Serializable {
  private static final long serialVersionUID = 1;

  private final transient IntFunction<List<String>> locationsOfPartition;

  BucketCoalescer(IntFunction<List<String>> locationsOfPartition) {
    this.locationsOfPartition = locationsOfPartition;
  }

  @Override
  public PartitionGroup[] coalesce(int maxTasks, RDD<?> rows) {
    Map<List<String>, List<Partition>> byLocation =
        Arrays.stream(rows.partitions())
            .collect(
                Collectors.groupingBy(partition -> locationsOfPartition.apply(partition.index())));
    List<PartitionGroup> tasks = new ArrayList<>();
    byLocation.forEach((locations, partitions) -> {
      int taskCount = Math.min(partitions.size(), Math.max(1, maxTasks / byLocation.size()));
      for (int i = 0; i < taskCount; i++) {
        PartitionGroup task = new PartitionGroup(Scala.option(locations.stream().findFirst()));
        partitions
            .subList(i * partitions.size() / taskCount, (i + 1) * partitions.size() / taskCount)
            .forEach(task.partitions()::append);
        tasks.add(task);
      }
    });
    return tasks.toArray(PartitionGroup[]::new);
  }
}
