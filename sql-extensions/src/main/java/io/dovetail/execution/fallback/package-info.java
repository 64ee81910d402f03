/** Runs writes as Delta's MERGE, and enforces the key in Delta's own commands. */
@NullMarked
package io.dovetail.execution.fallback;

import org.jspecify.annotations.NullMarked;
