package io.dovetail.log;

import static io.dovetail.compat.Scala.seq;

import io.dovetail.compat.Scala;
import io.dovetail.shim.DeltaShims;
import java.io.StringWriter;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.json.CreateJacksonParser;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.catalyst.json.JacksonGenerator;
import org.apache.spark.sql.catalyst.json.JacksonParser;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Converts between Delta's actions and the rows of a checkpoint. It goes through the log's JSON,
 * because an encoder would take longer to compile than a small checkpoint takes to write.
 */
final class ActionRows {
  private static final int ADD = 0;
  private static final int REMOVE = 1;

  /** Delta's own columns, less those that its checkpoints leave out. */
  static final StructType SCHEMA =
      new StructType()
          .add(
              "add",
              fieldsOf(
                  "add", "backReference", "snapshotId", "modifiedSnapshotId", "amtPassthrough"))
          .add(
              "remove",
              fieldsOf(
                  "remove", "backReference", "snapshotId", "modifiedSnapshotId", "tags", "stats"))
          .add("txn", fieldsOf("txn"))
          .add("metaData", fieldsOf("metaData"))
          .add("protocol", fieldsOf("protocol"))
          .add("domainMetadata", fieldsOf("domainMetadata"));

  private static final StructType ADDED = (StructType) SCHEMA.apply(ADD).dataType();
  private static final StructType REMOVED = (StructType) SCHEMA.apply(REMOVE).dataType();
  private static final StructType VECTOR = (StructType) ADDED.apply("deletionVector").dataType();

  /** What the log knows a file by. */
  record FileId(URI path, String deletionVector) {}

  private final JSONOptions options =
      new JSONOptions(Scala.map(Map.<String, String>of()), "UTC", "");
  private final JacksonParser parser =
      new JacksonParser(SCHEMA, options, /* allowArrayAsStructs= */ false, seq());
  private final StringWriter text = new StringWriter();
  private final JacksonGenerator generator = new JacksonGenerator(SCHEMA, text, options);

  InternalRow toRow(Action action) {
    return parser.parse(action.json(), CreateJacksonParser::string, UTF8String::fromString).head();
  }

  Action toAction(InternalRow row) {
    text.getBuffer().setLength(0);
    generator.write(row);
    generator.flush();
    return Action.fromJson(text.toString());
  }

  static boolean isAdd(InternalRow row) {
    return !row.isNullAt(ADD);
  }

  static boolean isRemove(InternalRow row) {
    return !row.isNullAt(REMOVE);
  }

  /** A checkpoint may hold statistics only in a parsed form, which {@link #SCHEMA} leaves out. */
  static boolean lacksStatistics(InternalRow add) {
    return add.getStruct(ADD, ADDED.size()).isNullAt(ADDED.fieldIndex("stats"));
  }

  static long addedBytes(InternalRow add) {
    return add.getStruct(ADD, ADDED.size()).getLong(ADDED.fieldIndex("size"));
  }

  static long removedAt(InternalRow remove) {
    InternalRow file = remove.getStruct(REMOVE, REMOVED.size());
    int field = REMOVED.fieldIndex("deletionTimestamp");
    return file.isNullAt(field) ? 0 : file.getLong(field);
  }

  static FileId fileId(FileAction file) {
    return new FileId(file.pathAsUri(), DeltaShims.getVectorId(file.deletionVector()));
  }

  /** The same for a row that adds or removes a file. */
  static FileId fileId(InternalRow row) {
    StructType fields = isAdd(row) ? ADDED : REMOVED;
    InternalRow file = row.getStruct(isAdd(row) ? ADD : REMOVE, fields.size());
    int vector = fields.fieldIndex("deletionVector");
    return new FileId(
        URI.create(file.getString(fields.fieldIndex("path"))),
        file.isNullAt(vector) ? "" : uniqueId(file.getStruct(vector, VECTOR.size())));
  }

  private static String uniqueId(InternalRow vector) {
    int offset = VECTOR.fieldIndex("offset");
    return vector.getString(VECTOR.fieldIndex("storageType"))
        + vector.getString(VECTOR.fieldIndex("pathOrInlineDv"))
        + (vector.isNullAt(offset) ? "" : "@" + vector.getInt(offset));
  }

  private static StructType fieldsOf(String action, String... except) {
    StructType all = (StructType) Action.logSchema().apply(action).dataType();
    return new StructType(
            Arrays.stream(all.fields())
                .filter(field -> !List.of(except).contains(field.name()))
                .toArray(StructField[]::new))
        .asNullable();
  }
}
