/** Encodes and decodes Parquet files: pages, dictionaries, codecs and statistics. */
@NullMarked
package io.dovetail.parquet;

import org.jspecify.annotations.NullMarked;
