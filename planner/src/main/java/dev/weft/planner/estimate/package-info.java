/** Cardinality estimation: the rows and values of each relation, from the tables' statistics. */
@NullMarked
package dev.weft.planner.estimate;

import org.jspecify.annotations.NullMarked;
