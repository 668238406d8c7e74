/** A node's buckets: kept in step with the catalog, and measured for the optimizer. */
@NullMarked
package dev.weft.storage.buckets;

import org.jspecify.annotations.NullMarked;
