/** Loads a workload into a Weft cluster. */
@NullMarked
package dev.weft.bench.load;

import org.jspecify.annotations.NullMarked;
