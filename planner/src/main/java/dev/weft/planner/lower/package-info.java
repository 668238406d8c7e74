/** Cuts a distributed plan into stages, and pushes what it may down to ClickHouse. */
@NullMarked
package dev.weft.planner.lower;

import org.jspecify.annotations.NullMarked;
