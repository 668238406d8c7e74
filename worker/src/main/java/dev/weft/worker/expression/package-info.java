/** Computes expressions, a block at a time. */
@NullMarked
package dev.weft.worker.expression;

import org.jspecify.annotations.NullMarked;
