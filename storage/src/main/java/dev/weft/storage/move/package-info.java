/** Hands buckets from one node to another. */
@NullMarked
package dev.weft.storage.move;

import org.jspecify.annotations.NullMarked;
