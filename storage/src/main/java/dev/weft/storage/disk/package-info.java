/** Buckets on a node's own disk: detecting lost or damaged files, and quarantining the buckets. */
@NullMarked
package dev.weft.storage.disk;

import org.jspecify.annotations.NullMarked;
