/** The key index: keys, their packed blocks, and cursors that search a sorted file. */
@NullMarked
package io.dovetail.index;

import org.jspecify.annotations.NullMarked;
