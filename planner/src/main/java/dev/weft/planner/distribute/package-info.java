/** Places exchanges and runtime filters, from what is known of where rows lie. */
@NullMarked
package dev.weft.planner.distribute;

import org.jspecify.annotations.NullMarked;
