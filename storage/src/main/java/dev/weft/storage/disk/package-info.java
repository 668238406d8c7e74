/** Buckets on a node's own disk: what they must hold, and what is done when they do not. */
@NullMarked
package dev.weft.storage.disk;

import org.jspecify.annotations.NullMarked;
