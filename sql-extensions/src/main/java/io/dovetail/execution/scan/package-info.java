/** Chooses, plans and runs the scan of a column table. */
@NullMarked
package io.dovetail.execution.scan;

import org.jspecify.annotations.NullMarked;
