/** Hands buckets from one node to another. */
@NullMarked
package dev.weft.worker.move;

import org.jspecify.annotations.NullMarked;
