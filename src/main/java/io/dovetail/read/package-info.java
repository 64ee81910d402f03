/** The tasks that read a table: scans, merges of a bucket's files, and key lookups. */
@NullMarked
package io.dovetail.read;

import org.jspecify.annotations.NullMarked;
