/** What a column table is: its options, key and layout, the feature gate, settings and errors. */
@NullMarked
package io.dovetail.table;

import org.jspecify.annotations.NullMarked;
