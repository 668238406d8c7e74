/** Scans of outside tables, whose rows lie in another system. */
@NullMarked
package dev.weft.worker.scan.outside;

import org.jspecify.annotations.NullMarked;
