/** Declares and plans for tables that lie in other systems. */
@NullMarked
package dev.weft.planner.outside;

import org.jspecify.annotations.NullMarked;
