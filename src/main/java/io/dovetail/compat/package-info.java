/** Makes Spark usable from Java: Scala conversions, and base classes for Catalyst's nodes. */
@NullMarked
package io.dovetail.compat;

import org.jspecify.annotations.NullMarked;
