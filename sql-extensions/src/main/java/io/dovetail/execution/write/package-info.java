/** Plans and runs the jobs of the bucket writer, and of compaction. */
@NullMarked
package io.dovetail.execution.write;

import org.jspecify.annotations.NullMarked;
