/** Turns row changes into sorted data files and deletion vectors, and chooses files to compact. */
@NullMarked
package io.dovetail.write;

import org.jspecify.annotations.NullMarked;
