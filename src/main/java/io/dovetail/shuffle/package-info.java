/** Shuffles and sorts rows in blocks. It knows nothing of tables. */
@NullMarked
package io.dovetail.shuffle;

import org.jspecify.annotations.NullMarked;
