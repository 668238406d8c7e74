/** Scans of the buckets that the node holds. */
@NullMarked
package dev.weft.worker.scan.buckets;

import org.jspecify.annotations.NullMarked;
