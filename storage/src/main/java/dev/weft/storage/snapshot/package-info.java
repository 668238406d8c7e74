/** Orders a node's inserts with its queries, so that a query sees all of an insert or none. */
@NullMarked
package dev.weft.storage.snapshot;

import org.jspecify.annotations.NullMarked;
