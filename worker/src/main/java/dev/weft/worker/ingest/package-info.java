/** A node's part in an INSERT: staging rows, publishing them, and recovery. */
@NullMarked
package dev.weft.worker.ingest;

import org.jspecify.annotations.NullMarked;
