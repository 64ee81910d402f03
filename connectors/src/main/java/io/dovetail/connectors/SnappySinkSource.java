package io.dovetail.connectors;

/** SnappyData's name for the streaming sink. */
public final class SnappySinkSource extends ColumnSource {
  @Override
  public String shortName() {
    return "snappySink";
  }
}
