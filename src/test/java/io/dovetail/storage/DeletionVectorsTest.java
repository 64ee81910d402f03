package io.dovetail.storage;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.delta.deletionvectors.RoaringBitmapArray;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class DeletionVectorsTest {
  @Test
  void serializesInDeltasPortableFormat() {
    RoaringBitmap positions = RoaringBitmap.bitmapOf(0, 5, 70_000, Integer.MAX_VALUE);
    assertThat(RoaringBitmapArray.readFrom(DeletionVectors.serialize(positions)).toArray())
        .containsExactly(0, 5, 70_000, Integer.MAX_VALUE);
  }
}
