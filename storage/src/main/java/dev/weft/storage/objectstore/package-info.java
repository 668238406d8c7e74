/** Keeps buckets in an object store that all nodes share. */
@NullMarked
package dev.weft.storage.objectstore;

import org.jspecify.annotations.NullMarked;
