/** The expressions, aggregates and window functions that workers compute. */
@NullMarked
package dev.weft.plan.expression;

import org.jspecify.annotations.NullMarked;
