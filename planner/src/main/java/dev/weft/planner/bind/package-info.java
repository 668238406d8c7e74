/** Turns a validated query into a logical plan, giving each expression its type. */
@NullMarked
package dev.weft.planner.bind;

import org.jspecify.annotations.NullMarked;
