/** Places exchanges and runtime filters, from what is known of each relation's partitioning. */
@NullMarked
package dev.weft.planner.distribute;

import org.jspecify.annotations.NullMarked;
