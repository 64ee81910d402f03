/** Our logical plan nodes, and the markers that the parser leaves in Spark's. */
@NullMarked
package io.dovetail.plan;

import org.jspecify.annotations.NullMarked;
