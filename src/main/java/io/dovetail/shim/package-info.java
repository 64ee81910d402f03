/**
 * Every call that differs between Spark or Delta versions. The classes are in {@code src/shim}, in
 * a source root for each range of versions.
 */
@NullMarked
package io.dovetail.shim;

import org.jspecify.annotations.NullMarked;
