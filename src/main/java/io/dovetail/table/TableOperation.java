package io.dovetail.table;

/**
 * What a statement needs of a table. A setting can hand some operations to Delta and not others.
 */
public enum TableOperation {
  READ,
  /** INSERT, CREATE TABLE AS and compaction. */
  WRITE,
  UPDATE,
  DELETE,
  /** MERGE and PUT. */
  MERGE,
  CHECKPOINT
}
