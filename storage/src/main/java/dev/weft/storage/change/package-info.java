/**
 * A node's part in changing a table while inserts and queries go on: it alters copies of a
 * snapshot, and then adds what came later.
 */
@NullMarked
package dev.weft.storage.change;

import org.jspecify.annotations.NullMarked;
