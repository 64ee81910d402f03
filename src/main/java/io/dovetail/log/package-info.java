/** The Delta log as we use it: the driver's file list, the writers' queue, commit and retry. */
@NullMarked
package io.dovetail.log;

import org.jspecify.annotations.NullMarked;
