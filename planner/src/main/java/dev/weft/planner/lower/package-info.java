/** Cuts a distributed plan into stages, and gives ClickHouse the parts that it may take. */
@NullMarked
package dev.weft.planner.lower;

import org.jspecify.annotations.NullMarked;
