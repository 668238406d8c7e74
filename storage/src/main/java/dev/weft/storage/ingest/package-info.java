/** A node's part in an INSERT: staging rows, publishing them, and recovery. */
@NullMarked
package dev.weft.storage.ingest;

import org.jspecify.annotations.NullMarked;
