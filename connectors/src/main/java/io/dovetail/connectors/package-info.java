/** {@code format("column")} for batches and streams, and the plans behind the public API. */
@NullMarked
package io.dovetail.connectors;

import org.jspecify.annotations.NullMarked;
