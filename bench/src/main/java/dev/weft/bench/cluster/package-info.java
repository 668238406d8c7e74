/** Starts clusters as weft processes. */
@NullMarked
package dev.weft.bench.cluster;

import org.jspecify.annotations.NullMarked;
