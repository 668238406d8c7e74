/** Rewrites of the logical plan that do not depend on where rows lie, and the order of joins. */
@NullMarked
package dev.weft.planner.optimize;

import org.jspecify.annotations.NullMarked;
