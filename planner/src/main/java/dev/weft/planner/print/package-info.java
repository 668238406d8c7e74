/** Writes the SQL that ClickHouse gets, so that it means what the plan means. */
@NullMarked
package dev.weft.planner.print;

import org.jspecify.annotations.NullMarked;
