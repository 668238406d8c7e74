/** Accounts for the heap that queries hold, so that a query fails before the node does. */
@NullMarked
package dev.weft.worker.memory;

import org.jspecify.annotations.NullMarked;
