/** Shares a node's threads among its queries. */
@NullMarked
package dev.weft.worker.slots;

import org.jspecify.annotations.NullMarked;
