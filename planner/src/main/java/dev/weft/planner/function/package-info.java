/**
 * What operators and functions mean: their exact types, and whether a worker or ClickHouse computes
 * them.
 */
@NullMarked
package dev.weft.planner.function;

import org.jspecify.annotations.NullMarked;
