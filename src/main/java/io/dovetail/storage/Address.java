package io.dovetail.storage;

import io.dovetail.compat.Expressions;
import io.dovetail.compat.Scala;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ShiftRight;
import org.apache.spark.sql.types.DataTypes;

/**
 * Where a stored row is, as one number: its file group, its file within the group and its position
 * in the file, from the high bits down. An address holds for one snapshot.
 *
 * <p>A file group is the unit of ownership in a write: one task makes all changes to its files.
 * Each bucket is a file group, and files that belong to no bucket fill the groups after the last
 * bucket.
 */
public final class Address {
  public static final int FILE_GROUPS = 1 << 16;
  public static final int FILES_PER_GROUP = 1 << 16;

  private static final int FILE_SHIFT = 31;
  private static final int FILE_GROUP_SHIFT = FILE_SHIFT + 16;

  private Address() {}

  /** The address of a file's first row. Add a position to it. */
  public static long of(int fileGroup, int file) {
    return (long) fileGroup << FILE_GROUP_SHIFT | (long) file << FILE_SHIFT;
  }

  /** A new column to hold addresses. */
  public static Attribute newColumn() {
    return Expressions.attribute("address", DataTypes.LongType);
  }

  public static int getFileGroup(long address) {
    return (int) (address >>> FILE_GROUP_SHIFT);
  }

  public static Expression getFileGroup(Expression address) {
    return new Cast(
        new ShiftRight(address, Expressions.literal(FILE_GROUP_SHIFT)),
        DataTypes.IntegerType,
        Scala.some("UTC"),
        EvalMode.LEGACY());
  }

  public static int getFileIndex(long address) {
    return (int) (address >>> FILE_SHIFT) & (FILES_PER_GROUP - 1);
  }

  public static int getPosition(long address) {
    return (int) (address & Integer.MAX_VALUE);
  }

  public static long getFileStart(long address) {
    return address - getPosition(address);
  }
}
