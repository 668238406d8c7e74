/** Moves rows between stages, and between the drivers of one task. */
@NullMarked
package dev.weft.worker.exchange;

import org.jspecify.annotations.NullMarked;
