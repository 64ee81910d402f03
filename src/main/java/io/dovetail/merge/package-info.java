/** Merges and joins streams of sorted column batches. */
@NullMarked
package io.dovetail.merge;

import org.jspecify.annotations.NullMarked;
