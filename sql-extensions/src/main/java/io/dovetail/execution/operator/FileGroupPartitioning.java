package io.dovetail.execution.operator;

import io.dovetail.storage.Address;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;

/** A partitioning in which all rows of a file group are together. */
public record FileGroupPartitioning(Attribute address, int numPartitions)
    implements Partitioning, Serializable {
  @Override
  public boolean satisfies0(Distribution required) {
    return Partitioning.super.satisfies0(required)
        || (required instanceof ClusteredDistribution clustered
            && clustered.clustering().exists(Address.getFileGroup(address)::semanticEquals));
  }
}
