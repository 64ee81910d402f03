/** Physical operators that cluster, sort and deduplicate rows for scans, joins and writes. */
@NullMarked
package io.dovetail.execution.operator;

import org.jspecify.annotations.NullMarked;
