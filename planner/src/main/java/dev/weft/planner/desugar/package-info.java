/**
 * Turns a query's syntax tree into the nodes that Calcite validates. Operators and special syntax
 * become calls, and what the stages cannot run is refused by name.
 */
@NullMarked
package dev.weft.planner.desugar;

import org.jspecify.annotations.NullMarked;
