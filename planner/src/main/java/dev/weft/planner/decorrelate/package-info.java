/** Turns a join whose right side reads the left side's columns into ordinary joins. */
@NullMarked
package dev.weft.planner.decorrelate;

import org.jspecify.annotations.NullMarked;
