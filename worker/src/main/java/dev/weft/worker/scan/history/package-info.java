/** Scans of the statements that a node's clients have run. */
@NullMarked
package dev.weft.worker.scan.history;

import org.jspecify.annotations.NullMarked;
