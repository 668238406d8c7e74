/** Sorting, top-N, and merging of sorted streams. */
@NullMarked
package dev.weft.worker.sort;

import org.jspecify.annotations.NullMarked;
