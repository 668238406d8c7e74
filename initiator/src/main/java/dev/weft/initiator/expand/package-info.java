/**
 * Writes SQL functions, parameterized views and the names of temporary tables out, before a
 * statement runs.
 */
@NullMarked
package dev.weft.initiator.expand;

import org.jspecify.annotations.NullMarked;
