/** Spark's runtime as we use it: jobs, RDDs, sorters, metrics, sessions and the SQL tab. */
@NullMarked
package io.dovetail.runtime;

import org.jspecify.annotations.NullMarked;
