/** Scans of buckets in an object store, which another node can read in place of a slow one. */
@NullMarked
package dev.weft.worker.scan.objectstore;

import org.jspecify.annotations.NullMarked;
