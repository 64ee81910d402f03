/**
 * Plans and runs joins that use a column table's buckets, order or key index, and joins whose
 * result is required in key order.
 */
@NullMarked
package io.dovetail.execution.join;

import org.jspecify.annotations.NullMarked;
