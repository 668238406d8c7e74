/** Answers queries from materialized views, by Calcite's view matching. */
@NullMarked
package dev.weft.planner.views;

import org.jspecify.annotations.NullMarked;
