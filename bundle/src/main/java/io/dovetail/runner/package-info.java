/** The jar's main class, which runs a SQL script and prints its results. */
@NullMarked
package io.dovetail.runner;

import org.jspecify.annotations.NullMarked;
