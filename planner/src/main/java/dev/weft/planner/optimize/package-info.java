/** Rewrites of the logical plan that do not depend on partitioning, and the order of joins. */
@NullMarked
package dev.weft.planner.optimize;

import org.jspecify.annotations.NullMarked;
