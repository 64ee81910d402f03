/** Runs the same statements on Dovetail and its peers, checks their rows and reports the times. */
@NullMarked
package io.dovetail.benchmarks;

import org.jspecify.annotations.NullMarked;
