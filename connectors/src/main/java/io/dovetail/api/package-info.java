/** The public API: the join functions, PUT and DELETE, for DataFrames. */
@NullMarked
package io.dovetail.api;

import org.jspecify.annotations.NullMarked;
