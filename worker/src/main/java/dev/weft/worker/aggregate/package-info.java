/** Grouping, and the aggregate functions. */
@NullMarked
package dev.weft.worker.aggregate;

import org.jspecify.annotations.NullMarked;
