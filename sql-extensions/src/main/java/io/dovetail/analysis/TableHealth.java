package io.dovetail.analysis;

import static io.dovetail.compat.Scala.list;
import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Plans;
import io.dovetail.compat.Scala;
import io.dovetail.log.TableRef;
import io.dovetail.log.TableState;
import io.dovetail.runtime.OtherExtensions;
import io.dovetail.storage.DataFile;
import io.dovetail.storage.TableFiles;
import io.dovetail.table.TableErrors;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The table function {@code dovetail_health('t')}: what each bucket of a column table holds. */
public final class TableHealth {
  private static final String NAME = "dovetail_health";
  private static final StructType COLUMNS =
      new StructType()
          .add("bucket", DataTypes.IntegerType)
          .add("files", DataTypes.LongType)
          .add("foreign_files", DataTypes.LongType)
          .add("bytes", DataTypes.LongType)
          .add("live_rows", DataTypes.LongType)
          .add("deleted_rows", DataTypes.LongType)
          .add("deleted_share", DataTypes.DoubleType);

  private TableHealth() {}

  public static void install(SparkSessionExtensions extensions) {
    extensions.injectTableFunction(
        new scala.Tuple3<>(
            new FunctionIdentifier(NAME),
            new ExpressionInfo(TableHealth.class.getName(), NAME),
            arguments -> of(SparkSession.active(), nameIn(list(arguments)))));
  }

  private static String nameIn(List<Expression> arguments) {
    if (arguments.size() == 1
        && arguments.get(0).foldable()
        && arguments.get(0).eval(null) instanceof UTF8String name) {
      return name.toString();
    }
    throw TableErrors.needsTableName(NAME);
  }

  private static LogicalPlan of(SparkSession spark, String name) {

    OtherExtensions.checkPlan(spark, () -> Plans.relation(spark, name));
    TableRef ref =
        new Tables(spark)
            .columnTable(name)
            .orElseThrow(() -> TableErrors.noColumnTable(NAME, name))
            .ref();
    TableFiles files = TableState.of(spark, ref, ref.refresh()).files();
    List<InternalRow> rows = new ArrayList<>();
    for (int bucket = 0; files.isBucket(bucket); bucket++) {
      rows.add(row(bucket, files.getFiles(bucket)));
    }
    List<DataFile> rest =
        files.all().filter(file -> file.isForeign() || !files.table().isBucketed()).toList();
    if (!rest.isEmpty() || rows.isEmpty()) {
      rows.add(row(null, rest));
    }
    return new LocalRelation(
        Scala.<Attribute>seq(list(DataTypeUtils.toAttributes(COLUMNS))),
        seq(rows),
        /* isStreaming= */ false,
        /* stream= */ Scala.none());
  }

  private static InternalRow row(@Nullable Integer bucket, List<DataFile> files) {
    boolean counted = files.stream().noneMatch(file -> file.rows() == DataFile.UNKNOWN_ROWS);
    long live = files.stream().mapToLong(DataFile::liveRows).sum();
    long deleted = files.stream().mapToLong(DataFile::deletedRows).sum();
    return new GenericInternalRow(
        new Object[] {
          bucket,
          (long) files.size(),
          files.stream().filter(DataFile::isForeign).count(),
          files.stream().mapToLong(DataFile::bytes).sum(),
          counted ? live : null,
          deleted,
          counted ? (double) deleted / Math.max(1, live + deleted) : null
        });
  }
}
