/**
 * The analyzer's rules, one a file, with their helpers and errors. They turn the parser's markers
 * and Spark's statements on column tables into our plan nodes, and join functions into Spark's.
 */
@NullMarked
package io.dovetail.analysis;

import org.jspecify.annotations.NullMarked;
