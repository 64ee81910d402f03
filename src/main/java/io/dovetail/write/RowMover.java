package io.dovetail.write;

import io.dovetail.compat.Expressions;
import io.dovetail.parquet.FileReader;
import io.dovetail.parquet.FileRows;
import io.dovetail.parquet.RowChunk;
import io.dovetail.runtime.RowBuffers;
import io.dovetail.storage.DataFile;
import io.dovetail.table.ColumnTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Writes the updated rows of each file group into a new file. */
final class RowMover {
  private final ChangeWriter writer;
  private final ColumnTable table;
  private final FileReader keptColumns;
  private final UnsafeProjection assemble;
  private final RowChunk chunk = new RowChunk();

  private @Nullable UnsafeExternalRowSorter sorter;

  RowMover(ChangeWriter writer, List<Integer> assigned) {
    this.writer = writer;
    this.table = writer.getContext().table();
    List<Integer> kept = table.allColumns().stream().filter(i -> !assigned.contains(i)).toList();
    keptColumns = new FileReader(writer.getContext().storage(), table.select(kept));
    List<Expression> fields = new ArrayList<>();
    for (int column : table.allColumns()) {
      int field =
          kept.contains(column) ? kept.indexOf(column) : kept.size() + assigned.indexOf(column);
      DataType type = table.schema().apply(column).dataType().asNullable();
      fields.add(new BoundReference(field, type, /* nullable= */ true));
    }
    assemble = Expressions.projection(fields);
  }

  void moveRows(DataFile file, PendingChanges pending) throws IOException {
    if (sorter == null && table.isBucketed() && !file.isForeign()) {
      List<Expression> order =
          ColumnTable.pick(Expressions.fields(table.schema(), 0), table.sortColumns());
      sorter = RowBuffers.createSorter(table.schema(), Expressions.ascending(order));
    }
    JoinedRow joined = new JoinedRow();
    Iterator<UnsafeRow> changes = pending.rows();
    try (FileRows stored = new FileRows(keptColumns.read(file, pending.positions()))) {
      while (stored.next()) {
        UnsafeRow row = assemble.apply(joined.apply(stored.getRow(), changes.next()));
        if (sorter == null) {
          appendRow(row);
        } else {
          sorter.insertRow(row);
        }
      }
    }
  }

  private void appendRow(UnsafeRow row) throws IOException {
    chunk.add(row);
    if (chunk.isFull()) {
      flushChunk();
    }
  }

  private void flushChunk() throws IOException {
    writer.insertRows(chunk);
    chunk.clear();
  }

  /** Writes the rows that remain of a file group. */
  void flushRows() throws IOException {
    if (sorter != null) {
      for (var rows = sorter.sort(); rows.hasNext(); ) {
        appendRow((UnsafeRow) rows.next());
      }
      sorter = null;
    }
    flushChunk();
  }
}
