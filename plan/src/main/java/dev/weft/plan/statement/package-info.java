/** Splits and classifies statements, and parses those that never reach a master. */
@NullMarked
package dev.weft.plan.statement;

import org.jspecify.annotations.NullMarked;
