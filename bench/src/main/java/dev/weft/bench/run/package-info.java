/** Checks and times Weft beside its peers. */
@NullMarked
package dev.weft.bench.run;

import org.jspecify.annotations.NullMarked;
