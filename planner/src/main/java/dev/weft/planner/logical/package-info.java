/** The logical plan that the optimizer rewrites: relations, and scalars over their variables. */
@NullMarked
package dev.weft.planner.logical;

import org.jspecify.annotations.NullMarked;
