/** Rows that wait on disk because memory is short. */
@NullMarked
package dev.weft.worker.spill;

import org.jspecify.annotations.NullMarked;
