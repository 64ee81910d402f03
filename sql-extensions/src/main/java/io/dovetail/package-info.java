/** The entry class. */
@NullMarked
package io.dovetail;

import org.jspecify.annotations.NullMarked;
