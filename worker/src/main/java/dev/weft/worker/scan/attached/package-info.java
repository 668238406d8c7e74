/** Scans of the tables of an attached cluster, which its servers run. */
@NullMarked
package dev.weft.worker.scan.attached;

import org.jspecify.annotations.NullMarked;
