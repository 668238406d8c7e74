/** Keeps buckets in an object store that all nodes share. */
@NullMarked
package dev.weft.worker.shared;

import org.jspecify.annotations.NullMarked;
