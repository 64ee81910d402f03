/** The physical operator of each statement, which chooses the bucket writer or the fallback. */
@NullMarked
package io.dovetail.execution.command;

import org.jspecify.annotations.NullMarked;
