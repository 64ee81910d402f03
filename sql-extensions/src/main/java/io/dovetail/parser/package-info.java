/**
 * Turns our SQL into Spark's plans. It replaces our syntax with tokens that Spark's own grammar
 * accepts, so Spark parses every expression and errors point into the user's text.
 */
@NullMarked
package io.dovetail.parser;

import org.jspecify.annotations.NullMarked;
