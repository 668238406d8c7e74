/** Shares a node's threads among its queries. */
@NullMarked
package dev.weft.worker.scheduling;

import org.jspecify.annotations.NullMarked;
