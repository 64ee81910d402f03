/** Access to a table's files from the driver and from tasks. */
@NullMarked
package io.dovetail.storage;

import org.jspecify.annotations.NullMarked;
